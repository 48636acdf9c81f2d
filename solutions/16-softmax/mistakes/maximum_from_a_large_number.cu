// The search for the maximum starts from -1e30, and a float can be less than that.
// Verdict: wrong
// Says: Start the maximum from -INFINITY
#include "softmax.h"

__global__ void softmax_kernel(const float *x, float *y, int columns) {
  x += (size_t)blockIdx.x * columns;
  y += (size_t)blockIdx.x * columns;
  float largest = -1e30f, sum = 0;
  for (int c = 0; c < columns; c++) largest = fmaxf(largest, x[c]);
  for (int c = 0; c < columns; c++) sum += expf(x[c] - largest);
  for (int c = 0; c < columns; c++) y[c] = expf(x[c] - largest) / sum;
}

void softmax(const float *d_x, float *d_y, int rows, int columns) {
  if (rows > 0) softmax_kernel<<<rows, 1>>>(d_x, d_y, columns);
}
