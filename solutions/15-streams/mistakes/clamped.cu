// x is held between 0 and 1, as in a shader's smoothstep.
// Task: curve_managed
// Verdict: wrong
// Says: x negative, zero, huge and tiny
#include <string.h>

#include "streams.h"

__global__ void apply_curve(float *values, size_t n) {
  size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = __saturatef(values[i]);
  values[i] = x * x * (3 - 2 * x);
}

void curve_managed(const float *h_x, float *h_y, size_t n) {
  if (n == 0) return;
  float *values;
  cudaMallocManaged(&values, n * sizeof *values);
  memcpy(values, h_x, n * sizeof *values);
  apply_curve<<<(unsigned)(n / 256 + 1), 256>>>(values, n);
  cudaDeviceSynchronize();
  memcpy(h_y, values, n * sizeof *values);
  cudaFree(values);
}
