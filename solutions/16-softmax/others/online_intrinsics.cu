// Another order, with the least exact functions: a warp for each row, a running sum that is
// rescaled as the maximum grows, and the division done as a logarithm in the exponent.
// Verdict: pass
// Seeds: 5
#include <float.h>

#include "softmax.h"

__global__ void softmax_kernel(const float *x, float *y, int columns) {
  x += (size_t)blockIdx.x * columns;
  y += (size_t)blockIdx.x * columns;
  float own_largest = -FLT_MAX, sum = 0;
  for (int c = threadIdx.x; c < columns; c += 32) {
    float value = x[c], larger = fmaxf(own_largest, value);
    sum = sum * __expf(own_largest - larger) + __expf(value - larger);
    own_largest = larger;
  }
  float largest = own_largest;
  for (int mask = 1; mask < 32; mask *= 2)
    largest = fmaxf(largest, __shfl_xor_sync(~0u, largest, mask));
  sum *= __expf(own_largest - largest);
  for (int mask = 1; mask < 32; mask *= 2) sum += __shfl_xor_sync(~0u, sum, mask);
  float log_sum = __logf(sum); // added to a huge maximum, it would be rounded away
  for (int c = threadIdx.x; c < columns; c += 32) y[c] = __expf(x[c] - largest - log_sum);
}

void softmax(const float *d_x, float *d_y, int rows, int columns) {
  if (rows > 0) softmax_kernel<<<rows, 32>>>(d_x, d_y, columns);
}
