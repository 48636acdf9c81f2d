#include "my_lab.h"

__global__ void double_each(const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = 2 * x[i];
}

void my_lab(const float *d_x, float *d_y, int n) {
  if (n > 0) double_each<<<divide_rounding_up(n, 256), 256>>>(d_x, d_y, n);
}
