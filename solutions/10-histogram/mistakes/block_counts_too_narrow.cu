// A block's counts pass through 16 bits, which is enough until each block has many bytes.
// Verdict: wrong
// Says: has a counter of 16 bits wrapped round?
#include "histogram.h"

__global__ void count_bytes(const unsigned char *bytes, size_t n, unsigned *counts) {
  __shared__ unsigned own[BINS];
  own[threadIdx.x] = 0;
  __syncthreads();
  size_t stride = (size_t)gridDim.x * BINS;
  for (size_t i = (size_t)blockIdx.x * BINS + threadIdx.x; i < n; i += stride)
    atomicAdd(&own[bytes[i]], 1);
  __syncthreads();
  atomicAdd(&counts[threadIdx.x], (unsigned short)own[threadIdx.x]);
}

void histogram(const unsigned char *d_bytes, size_t n, unsigned *d_counts) {
  cudaMemset(d_counts, 0, BINS * sizeof *d_counts);
  count_bytes<<<multiprocessor_count(), BINS>>>(d_bytes, n, d_counts);
}
