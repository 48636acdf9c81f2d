// Asynchronous copies to shared memory, and the waits that they need.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_pipeline.h>

#include "case.h"

CASE(barrier_in_place_of_a_wait, 1, 64) {
  __shared__ int tile[64];
  __pipeline_memcpy_async(&tile[threadIdx.x], &ramp[threadIdx.x], sizeof(int)); // <- race
  // says: thread 63 of block 0 starts a copy to tile[63], and has not waited for it
  __pipeline_commit();
  __syncthreads();
  zeros[threadIdx.x] = tile[63 - threadIdx.x];
}

CASE(wait_without_a_commit, 1, 32) {
  __shared__ int tile[32];
  __pipeline_memcpy_async(&tile[threadIdx.x], &ramp[threadIdx.x], sizeof(int)); // <- race
  __pipeline_wait_prior(0);
  zeros[threadIdx.x] = tile[threadIdx.x];
}

CASE(wait_leaves_the_last_group, 1, 32) {
  __shared__ int4 tiles[2][32];
  __pipeline_memcpy_async(&tiles[0][threadIdx.x], ramp + 4 * threadIdx.x, sizeof(int4));
  __pipeline_commit();
  __pipeline_memcpy_async(&tiles[1][threadIdx.x], ramp + 4 * threadIdx.x, sizeof(int4)); // <- race
  __pipeline_commit();
  __pipeline_wait_prior(1);
  zeros[threadIdx.x] = tiles[0][threadIdx.x].w + tiles[1][threadIdx.x].y;
}

CASE(copies_run_one_tile_ahead, 2, 64) {
  __shared__ int tiles[2][64];
  for (int next = 0; next <= 6; next++) {
    if (next < 6)
      __pipeline_memcpy_async(&tiles[next % 2][threadIdx.x], &ramp[64 * next + threadIdx.x], 4);
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
    if (next > 0) assert(tiles[(next - 1) % 2][63 - threadIdx.x] == 64 * next - 1 - threadIdx.x);
    __syncthreads();
  }
}

CASE(copy_of_a_group, 2, 64) {
  __shared__ int tile[256];
  auto block = cooperative_groups::this_thread_block();
  cooperative_groups::memcpy_async(block, tile, ramp, sizeof tile);
  cooperative_groups::wait(block);
  assert(tile[255 - threadIdx.x] == 255 - threadIdx.x);
}

CASE(pipeline_of_one_thread, 1, 64) {
  __shared__ int tile[64];
  auto pipeline = cuda::make_pipeline();
  pipeline.producer_acquire();
  cuda::memcpy_async(&tile[threadIdx.x], &ramp[threadIdx.x], sizeof(int), pipeline);
  pipeline.producer_commit();
  pipeline.consumer_wait();
  assert(tile[threadIdx.x] == threadIdx.x);
  pipeline.consumer_release();
}

CASE(copy_that_ends_at_a_barrier, 1, 64) {
  using Barrier = cuda::barrier<cuda::thread_scope_block>;
  extern __shared__ long long state[];
  __shared__ int tile[128];
  auto *barrier = (Barrier *)state;
  auto block = cooperative_groups::this_thread_block();
  if (threadIdx.x == 0) init(barrier, blockDim.x);
  block.sync();
  cuda::memcpy_async(block, tile, ramp, sizeof tile, *barrier);
  barrier->arrive_and_wait();
  assert(tile[127 - threadIdx.x] == 127 - threadIdx.x);
}
