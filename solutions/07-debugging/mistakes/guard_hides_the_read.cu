// The invalid read is guarded away, and the index is still one too high.
// Task: reverse
// Verdict: wrong
// Says: The only element of y was never written
#include "debugging.h"

__global__ void reverse_kernel(const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > 0 && i < n) y[i] = x[n - i];
}

void reverse(const float *d_x, float *d_y, int n) {
  reverse_kernel<<<n / 256 + 1, 256>>>(d_x, d_y, n);
}
