// A block keeps a row of A in shared memory, which holds only the first 4,096 elements.
// Verdict: wrong
// Says: k = 32768
#include "matmul.h"

enum { MOST_K = 4096, THREADS = 64 };

__global__ void multiply(const float *a, const float *b, float *c, int n, int k) {
  __shared__ float row[MOST_K];
  int kept = min(k, MOST_K);
  for (int i = threadIdx.x; i < kept; i += THREADS) row[i] = a[blockIdx.x * k + i];
  __syncthreads();
  for (int column = threadIdx.x; column < n; column += THREADS) {
    float sum = 0;
    for (int i = 0; i < kept; i++) sum += row[i] * b[i * n + column];
    c[blockIdx.x * n + column] = sum;
  }
}

void matmul(const float *d_a, const float *d_b, float *d_c, int m, int n, int k) {
  if (m > 0) multiply<<<m, THREADS>>>(d_a, d_b, d_c, n, k);
}
