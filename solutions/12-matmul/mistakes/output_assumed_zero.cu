// The products are added to C, which starts uninitialized.
// Verdict: wrong
// Says: error: uninitialized
#include "matmul.h"

__global__ void multiply(const float *a, const float *b, float *c, int m, int n, int k) {
  int column = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
  if (row >= m || column >= n) return;
  for (int i = 0; i < k; i++) c[row * n + column] += a[row * k + i] * b[i * n + column];
}

void matmul(const float *d_a, const float *d_b, float *d_c, int m, int n, int k) {
  if (m == 0 || n == 0) return;
  dim3 grid(divide_rounding_up(n, 16), divide_rounding_up(m, 16));
  multiply<<<grid, dim3(16, 16)>>>(d_a, d_b, d_c, m, n, k);
}
