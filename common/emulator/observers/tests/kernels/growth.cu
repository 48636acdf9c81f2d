// Ways of touching memory, for memory_bench.c. Each thread writes one int of `fresh`.
#include "case.h"

CASE(coalesced, 1, 256) { fresh[global_index()] = ramp[global_index()] + 1; }

CASE(scattered_words, 1, 256) {
  int column = global_index() % 256 * gridDim.x + global_index() / 256;
  fresh[column] = ramp[column] + 1;
}

CASE(scattered_bytes, 1, 256) {
  const char *bytes = (const char *)&ramp[global_index()];
  fresh[global_index()] = bytes[0] + bytes[1] + bytes[2] + bytes[3];
}

CASE(chained_by_flags, 1, 256) {
  volatile int *done = zeros;
  if (threadIdx.x == 0 && blockIdx.x > 0)
    while (!done[blockIdx.x - 1]) continue;
  __syncthreads();
  fresh[global_index()] = ramp[global_index()] + (blockIdx.x ? fresh[global_index() - 256] : 0);
  __syncthreads();
  if (threadIdx.x > 0) return;
  __threadfence();
  done[blockIdx.x] = 1;
}
