#include "heat.h"

__global__ void step_cells(const float *now, float *next, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) next[i] = next_temperature(now[max(i - 1, 0)], now[i], now[min(i + 1, n - 1)]);
}

void step_rod(const float *d_now, float *d_next, int n) {
  step_cells<<<divide_rounding_up(n, 256), 256>>>(d_now, d_next, n);
}
