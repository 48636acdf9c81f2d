// The last cell reads beyond the rod.
// Verdict: wrong
// Says: src/step.cu:8: error: out-of-bounds
#include "heat.h"

__global__ void step_cells(const float *now, float *next, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) next[i] = next_temperature(now[max(i - 1, 0)], now[i], now[i + 1]);
}

void step_rod(const float *d_now, float *d_next, int n) {
  step_cells<<<divide_rounding_up(n, 256), 256>>>(d_now, d_next, n);
}
