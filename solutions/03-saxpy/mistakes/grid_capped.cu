// The grid stops at 65,535 blocks, and no loop takes the elements beyond them.
// Task: saxpy_device
// Verdict: wrong
// Says: The last 1025 elements of y were never written
#include "saxpy.h"

__global__ void saxpy(size_t n, float a, const float *x, float *y) {
  size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

void saxpy_device(size_t n, float a, const float *d_x, float *d_y) {
  size_t blocks = n / 1024 + 1;
  saxpy<<<(unsigned)(blocks < 65535 ? blocks : 65535), 1024>>>(n, a, d_x, d_y);
}
