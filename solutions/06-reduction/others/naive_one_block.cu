// One block, as large as can be, strides over the whole array, so only one SM works.
// Verdict: pass
// Loses: efficient
// Says: Beyond this lab's bound
#include "reduction.h"

enum { THREADS = 1024 };

__global__ void add_up(const float *x, size_t n, float *sum) {
  float own = 0;
  for (size_t i = threadIdx.x; i < n; i += THREADS) own += x[i];

  __shared__ float partial[THREADS];
  partial[threadIdx.x] = own;
  for (unsigned half = THREADS / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) *sum = partial[0];
}

void sum_array(const float *d_x, size_t n, float *d_sum) {
  add_up<<<1, THREADS>>>(d_x, n, d_sum);
  CUDA_CHECK(cudaGetLastError());
}
