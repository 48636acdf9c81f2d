// Each round of the stride loop replaces the thread's sum. That shows once the grid has to loop.
// Verdict: wrong
// Says: on a card with 2 SMs
#include "reduction.h"

__global__ void add_up(const float *x, size_t n, float *sum) {
  float own = 0;
  size_t stride = (size_t)gridDim.x * blockDim.x;
  for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) own = x[i];
  for (int mask = 1; mask < 32; mask *= 2) own += __shfl_xor_sync(~0u, own, mask);
  __shared__ float of_warps[8];
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = own;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < 8; warp++) own += of_warps[warp];
  atomicAdd(sum, own);
}

void sum_array(const float *d_x, size_t n, float *d_sum) {
  cudaMemset(d_sum, 0, sizeof *d_sum);
  size_t blocks = n / 256 + 1, most_blocks = 32 * (size_t)multiprocessor_count();
  add_up<<<(unsigned)(blocks < most_blocks ? blocks : most_blocks), 256>>>(d_x, n, d_sum);
}
