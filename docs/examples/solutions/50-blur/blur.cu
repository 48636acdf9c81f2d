#include "blur.h"

enum { TILE = 16, PADDED = TILE + 2 };

__global__ void blur_tiles(const uchar3 *in, uchar3 *out, int rows, int columns) {
  __shared__ uchar3 tile[PADDED][PADDED];
  int top = blockIdx.y * TILE, left = blockIdx.x * TILE, y = threadIdx.y, x = threadIdx.x;
  for (int i = y * TILE + x; i < PADDED * PADDED; i += TILE * TILE) {
    int row = min(max(top + i / PADDED - 1, 0), rows - 1);
    int column = min(max(left + i % PADDED - 1, 0), columns - 1);
    tile[i / PADDED][i % PADDED] = in[row * columns + column];
  }
  __syncthreads();
  if (top + y >= rows || left + x >= columns) return;
  int3 sum = {0, 0, 0};
  for (int i = 0; i < 9; i++) {
    uchar3 near = tile[y + i / 3][x + i % 3];
    sum = {sum.x + near.x, sum.y + near.y, sum.z + near.z};
  }
  out[(top + y) * columns + left + x] = make_uchar3(sum.x / 9, sum.y / 9, sum.z / 9);
}

void blur(const uchar3 *d_in, uchar3 *d_out, int rows, int columns) {
  dim3 grid(divide_rounding_up(columns, TILE), divide_rounding_up(rows, TILE));
  blur_tiles<<<grid, dim3(TILE, TILE)>>>(d_in, d_out, rows, columns);
}
