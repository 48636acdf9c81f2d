// A test case is a kernel. kernels_test.c launches each and expects exactly the findings that its
// lines are marked with:
//   // <- KIND             an error at this line
//   // <- warning KIND     a warning at this line
//   // says: words         on the next line: the message contains these words
//   // advises: words      likewise for the remedy
// The buffers are downloaded after the launch.
#pragma once

#include <cassert>

// The cases mix int and unsigned indices, as students do.
#pragma GCC diagnostic ignored "-Wsign-compare"

// Each buffer has 4096 ints. `zeros` is cleared, `ramp` holds 0, 1, 2... and `fresh` was never
// written. `host` is host memory. Every launch has 256 bytes of dynamic shared memory.
#define CASE(name, blocks, threads)                                                                \
  extern "C" __global__ void name([[maybe_unused]] int *zeros, [[maybe_unused]] int *ramp,         \
                                  [[maybe_unused]] int *fresh, [[maybe_unused]] int *freed,        \
                                  [[maybe_unused]] int *host)

constexpr unsigned kWarp = 0xffffffff;

inline __device__ int global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// __reduce_add_sync, which the linter's clang does not declare.
inline __device__ int warp_sum(int value) {
  asm volatile("redux.sync.add.s32 %0, %0, 0xffffffff;" : "+r"(value));
  return value;
}
