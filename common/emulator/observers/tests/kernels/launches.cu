// Kernels for the tests that look at more than one launch's findings.
#include "case.h"

inline __device__ void wait_for_flag(const volatile int *flag) {
  while (!*flag) continue;
}

CASE(waits_then_rereads, 1, 64) {
  ramp[threadIdx.x] = 1;
  wait_for_flag(zeros);
  fresh[threadIdx.x] = ((volatile int *)ramp)[threadIdx.x];
}

CASE(waits_then_races, 1, 64) {
  ramp[threadIdx.x] = 1;
  wait_for_flag(zeros);
  fresh[threadIdx.x] = ramp[threadIdx.x ^ 32];
}

CASE(rewrites_and_raises_the_flag, 2, 32) {
  ramp[63 - global_index()] = 2;
  if (global_index() == 0) *(volatile int *)zeros = 1;
}

// In the order of the blocks, the mistakes come last line first.
CASE(late_mistakes, 2000, 64) {
  unsigned block = blockIdx.x;
  if (block % 500 == 400) fresh[4096 + block] = 1;
  if (block >= 300 && threadIdx.x == 3) __syncwarp(1);
  if (block % 7 == 6 && block > 100) zeros[block] = freed[block];
  atomicAdd(&ramp[(threadIdx.x * 8 + block * 3) % 4096], 1);
}

CASE(mistakes_around_a_fault, 2000, 32) {
  if (blockIdx.x > 1000) fresh[4096] = 1;
  if (blockIdx.x == 5) zeros[4096] = 1;
  if (blockIdx.x < 1000) return;
  if (blockIdx.x == 1000)
    for (int i = 0; i < 20000; i++) atomicAdd(ramp, i); // lets other workers get ahead
  *host = 1;
}
