// Every neighbour is read from global memory.
// Verdict: pass
// Loses: efficient
// Says: short of the least of 0.1
#include "blur.h"

__global__ void blur_rows(const uchar3 *in, uchar3 *out, int rows, int columns) {
  int row = blockIdx.x, column = threadIdx.x;
  int3 sum = {0, 0, 0};
  for (int i = 0; i < 9; i++) {
    uchar3 near = in[min(max(row + i / 3 - 1, 0), rows - 1) * columns +
                     min(max(column + i % 3 - 1, 0), columns - 1)];
    sum = {sum.x + near.x, sum.y + near.y, sum.z + near.z};
  }
  out[row * columns + column] = make_uchar3(sum.x / 9, sum.y / 9, sum.z / 9);
}

void blur(const uchar3 *d_in, uchar3 *d_out, int rows, int columns) {
  blur_rows<<<rows, columns>>>(d_in, d_out, rows, columns);
}
