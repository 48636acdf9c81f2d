// One warp strides over the whole array. It meets the budget, and leaves the card idle.
// Task: saxpy_device
// Verdict: pass
// Loses: efficient
// Says: Beyond this lab's bound
// Says: A grid of 1 block of 32 threads is too little for 132 SMs
#include "saxpy.h"

__global__ void saxpy(size_t n, float a, const float *x, float *y) {
  for (size_t i = threadIdx.x; i < n; i += blockDim.x) y[i] += a * x[i];
}

void saxpy_device(size_t n, float a, const float *d_x, float *d_y) {
  saxpy<<<1, 32>>>(n, a, d_x, d_y);
}
