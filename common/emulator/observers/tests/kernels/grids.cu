// Races between blocks, and sound ways for blocks to work together.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>

#include "case.h"

using Flag = cuda::atomic_ref<int, cuda::thread_scope_device>;

static __device__ int peek(const int *word) { return *(const volatile int *)word; }
static __device__ void poke(int *word, int value) { *(volatile int *)word = value; }

CASE(index_without_the_block, 2, 32) {
  zeros[threadIdx.x] = global_index(); // <- race
  // says: thread 0 of block 1 writes zeros[0] and thread 0 of block 0 writes it
}

CASE(stencil_in_place, 4, 64) {
  int next = ramp[global_index() + 1];
  __syncthreads();
  ramp[global_index()] = next; // <- race
  // says: ramp[64]
}

CASE(reads_an_earlier_block, 4, 32) {
  zeros[global_index()] = 1; // <- race
  __syncthreads();
  if (blockIdx.x == 3) fresh[threadIdx.x] = zeros[threadIdx.x];
}

CASE(last_of_many_readers_writes, 8, 32) {
  fresh[global_index()] = ramp[threadIdx.x];
  __syncthreads();
  fresh[global_index()] += ramp[31 - threadIdx.x];
  __syncthreads();
  if (blockIdx.x == 7) ramp[threadIdx.x] = 0; // <- race
}

CASE(first_block_clears_the_sum, 4, 32) {
  if (global_index() == 0) *ramp = 0; // <- race
  __syncthreads();
  atomicAdd(ramp, 1);
}

CASE(sum_read_too_soon, 4, 32) {
  atomicAdd(zeros, 1); // <- race
  __syncthreads();
  if (blockIdx.x == 3) fresh[threadIdx.x] = *zeros;
}

CASE(volatile_counter, 4, 1) {
  *(volatile int *)zeros = *(volatile int *)zeros + 1; // <- race
}

CASE(block_scoped_atomic, 2, 32) {
  atomicAdd_block(zeros, 1); // <- race
}

CASE(flag_without_a_fence, 2, 1) {
  if (blockIdx.x == 0) {
    *ramp = 5; // <- race
    poke(zeros, 1);
  } else {
    while (!peek(zeros)) continue;
    *fresh = *ramp;
  }
}

CASE(fence_of_the_block_only, 2, 1) {
  if (blockIdx.x == 1) {
    *ramp = 5; // <- race
    __threadfence_block();
    atomicExch(zeros, 1);
  } else {
    while (!atomicAdd(zeros, 0)) continue;
    __threadfence();
    *fresh = *ramp;
  }
}

CASE(data_after_the_fence, 2, 1) {
  if (blockIdx.x == 0) {
    __threadfence();
    *ramp = 5; // <- race
    atomicExch(zeros, 1);
  } else {
    while (!atomicAdd(zeros, 0)) continue;
    __threadfence();
    *fresh = *ramp;
  }
}

CASE(waits_for_the_wrong_flag, 3, 1) {
  if (blockIdx.x < 2) {
    ramp[blockIdx.x] = 5; // <- race
    // says: of block 0 writes ramp[0]
    __threadfence();
    poke(&zeros[blockIdx.x], 1);
  } else {
    while (!peek(&zeros[1])) continue;
    __threadfence();
    *fresh = ramp[0] + ramp[1];
  }
}

CASE(flag_raised_before_the_barrier, 2, 64) {
  if (blockIdx.x == 0) {
    ramp[threadIdx.x] = 5; // <- race
    __threadfence();
    if (threadIdx.x == 0) poke(zeros, 1);
  } else {
    while (!peek(zeros)) continue;
    fresh[threadIdx.x] = ramp[threadIdx.x];
  }
}

CASE(ticket_without_a_fence, 8, 1) {
  volatile int *partial = ramp;
  partial[blockIdx.x] = 1; // <- race
  if (atomicAdd(zeros, 1) != gridDim.x - 1) return;
  __threadfence();
  int total = 0;
  for (int i = 0; i < gridDim.x; i++) total += partial[i];
  *fresh = total;
}

CASE(relaxed_flag, 2, 1) {
  if (blockIdx.x == 0) {
    *ramp = 5; // <- race
    Flag(*zeros).store(1, cuda::memory_order_relaxed);
  } else {
    while (!Flag(*zeros).load(cuda::memory_order_acquire)) continue;
    *fresh = *ramp;
  }
}

CASE(release_and_acquire, 2, 1) {
  if (blockIdx.x == 1) {
    *fresh = 5;
    Flag(*zeros).store(1, cuda::memory_order_release);
  } else {
    while (!Flag(*zeros).load(cuda::memory_order_acquire)) continue;
    assert(*fresh == 5);
  }
}

CASE(chain_of_blocks, 64, 64) {
  if (threadIdx.x == 0 && blockIdx.x > 0)
    while (!peek(&zeros[blockIdx.x - 1])) continue;
  __syncthreads();
  ramp[threadIdx.x ^ blockIdx.x]++;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) poke(&zeros[blockIdx.x], 1);
}

CASE(last_block_sums_and_resets_the_ticket, 32, 32) {
  __shared__ bool is_last;
  fresh[global_index()] = 1;
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    is_last = atomicInc((unsigned *)zeros, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) return;
  int total = 0;
  for (int i = 0; i < 32; i++) total += fresh[32 * threadIdx.x + i];
  assert(total == 32);
  if (threadIdx.x == 0) *zeros = 0;
}

CASE(every_thread_takes_a_ticket, 16, 64) {
  fresh[global_index()] = 1;
  __threadfence();
  if (atomicAdd(zeros, 1) != 1023) return;
  int total = 0;
  for (int i = 0; i < 1024; i++) total += fresh[i];
  assert(total == 1024);
}

CASE(spin_lock, 4, 64) {
  while (atomicCAS(zeros, 0, 1)) continue;
  __threadfence();
  ramp[0]++;
  __threadfence();
  atomicExch(zeros, 0);
}

CASE(a_lock_each, 2, 1) {
  while (atomicCAS(&zeros[blockIdx.x], 0, 1)) continue;
  __threadfence();
  ramp[0]++; // <- race
  __threadfence();
  atomicExch(&zeros[blockIdx.x], 0);
}

CASE(compare_and_swap_loop, 4, 64) {
  int old = *zeros, assumed;
  do {
    assumed = old;
    old = atomicCAS(zeros, assumed, assumed + 3);
  } while (old != assumed);
}

CASE(look_before_the_atomic, 4, 64) {
  int value = ramp[global_index()];
  if (value > *zeros) atomicMax(zeros, value);
}

CASE(compaction, 4, 64) {
  if (ramp[global_index()] % 3) fresh[atomicAdd(zeros, 1)] = global_index();
}

// A whole warp looks back at 32 tiles, each with its status and sum in one word.
CASE(single_pass_scan_with_packed_words, 100, 32) {
  enum { kPartial = 1, kComplete = 2 };
  int tile = __shfl_sync(kWarp, threadIdx.x == 0 ? atomicAdd(&zeros[4000], 1) : 0, 0), before = 0;
  if (threadIdx.x == 0) poke(&zeros[tile], 3 << 2 | kPartial);
  for (int look = tile - 1 - threadIdx.x, done = 0; !done; look -= 32) {
    int word;
    do word = look < 0 ? kComplete : peek(&zeros[look]);
    while (__any_sync(kWarp, word == 0));
    done = __ballot_sync(kWarp, word & kComplete);
    before += warp_sum(!done || threadIdx.x < __ffs(done) ? word >> 2 : 0);
  }
  if (threadIdx.x == 0) poke(&zeros[tile], (before + 3) << 2 | kComplete);
  assert(before == 3 * tile);
}

// Here the sums lie beside the flags, are fetched with them, and are dropped if they were not
// ready.
CASE(single_pass_scan_with_fences, 100, 1) {
  int tile = gridDim.x - 1 - blockIdx.x, before = 0;
  int *partial = fresh, *complete = fresh + 100;
  poke(&partial[tile], 3);
  __threadfence();
  poke(&zeros[tile], 1);
  for (int look = tile - 1, status = 0; look >= 0 && status != 2; look--) {
    while (!(status = peek(&zeros[look]))) continue;
    __threadfence();
    int one = peek(&partial[look]), all = peek(&complete[look]);
    before += status == 2 ? all : one;
  }
  poke(&complete[tile], before + 3);
  __threadfence();
  poke(&zeros[tile], 2);
  assert(before == 3 * tile);
}

// One pass of a onesweep sort: each thread looks back for its own digit.
CASE(onesweep_pass, 16, 32) {
  __shared__ int counts[32], starts[32];
  constexpr int kPartial = 1 << 29, kComplete = 1 << 30, kCount = kPartial - 1;
  int t = threadIdx.x, key = ramp[global_index()] * 7, digit = key % 8;
  counts[t] = 0;
  __syncthreads();
  unsigned peers = __match_any_sync(kWarp, digit);
  int rank = __popc(peers & ((1u << t) - 1));
  if (rank == 0) counts[digit] = __popc(peers);
  __syncthreads();
  if (t < 8) {
    poke(&zeros[blockIdx.x * 8 + t], counts[t] | kPartial);
    int before = 0;
    for (int look = blockIdx.x - 1, word = 0; look >= 0 && !(word & kComplete); look--) {
      while (!(word = peek(&zeros[look * 8 + t]))) continue;
      before += word & kCount;
    }
    poke(&zeros[blockIdx.x * 8 + t], (before + counts[t]) | kComplete);
    starts[t] = 64 * t + before;
  }
  __syncthreads();
  fresh[starts[digit] + rank] = key;
}

CASE(grid_barrier, 4, 64) {
  for (int round = 0; round < 3; round++) {
    int other = ramp[255 - global_index()];
    cooperative_groups::this_grid().sync();
    ramp[global_index()] = other + 1;
    cooperative_groups::this_grid().sync();
  }
}

CASE(one_grid_barrier_too_few, 4, 64) {
  for (int round = 0; round < 3; round++) {
    ramp[global_index()] = round; // <- race
    cooperative_groups::this_grid().sync();
    zeros[global_index()] += ramp[255 - global_index()];
  }
}

using BlockBarrier = cuda::barrier<cuda::thread_scope_block>;

static __device__ BlockBarrier &make_barrier() {
  extern __shared__ long long storage[];
  if (threadIdx.x == 0) init((BlockBarrier *)storage, blockDim.x);
  __syncthreads();
  return *(BlockBarrier *)storage;
}

CASE(arrive_and_wait, 2, 64) {
  __shared__ int tile[64];
  BlockBarrier &barrier = make_barrier();
  for (int round = 0; round < 3; round++) {
    tile[threadIdx.x] = round;
    barrier.arrive_and_wait();
    assert(tile[63 - threadIdx.x] == round);
    barrier.arrive_and_wait();
  }
}

CASE(write_between_arrive_and_wait, 1, 64) {
  BlockBarrier &barrier = make_barrier();
  auto token = barrier.arrive();
  zeros[threadIdx.x] = 1; // <- race
  barrier.wait(static_cast<BlockBarrier::arrival_token &&>(token));
  fresh[threadIdx.x] = zeros[63 - threadIdx.x];
}

CASE(asynchronous_copy, 2, 64) {
  alignas(16) __shared__ int tile[256];
  BlockBarrier &barrier = make_barrier();
  cuda::memcpy_async(cooperative_groups::this_thread_block(), tile, ramp,
                     cuda::aligned_size_t<16>(sizeof tile), barrier);
  barrier.arrive_and_wait();
  assert(tile[255 - threadIdx.x] == 255 - threadIdx.x);
}

CASE(one_wait_too_few, 1, 64) {
  BlockBarrier &barrier = make_barrier();
  for (int round = 0; round < 3; round++) {
    ramp[threadIdx.x] = round; // <- race
    barrier.arrive_and_wait();
    zeros[threadIdx.x] += ramp[63 - threadIdx.x];
  }
}

CASE(flag_relayed_through_shared_memory, 8, 64) {
  __shared__ int seen;
  for (bool ready = blockIdx.x == 0; !ready;) {
    if (threadIdx.x == 0) seen = peek(&zeros[blockIdx.x - 1]);
    __syncthreads();
    ready = seen;
    __syncthreads();
  }
  ramp[threadIdx.x]++;
  __syncthreads();
  if (threadIdx.x > 0) return;
  __threadfence();
  poke(&zeros[blockIdx.x], 1);
}

static __device__ __attribute__((noinline)) int peek_in_a_call(const int *word) {
  return peek(word);
}

CASE(flag_read_in_a_function, 8, 1) {
  while (blockIdx.x > 0 && !peek_in_a_call(&zeros[blockIdx.x - 1])) continue;
  ramp[0]++;
  __threadfence();
  poke(&zeros[blockIdx.x], 1);
}

CASE(two_stage_pipeline, 1, 128) {
  using State = cuda::pipeline_shared_state<cuda::thread_scope_block, 2>;
  extern __shared__ long long state[];
  __shared__ int tiles[2][128];
  auto block = cooperative_groups::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, (State *)state);
  for (int used = 0, fetched = 0; used < 6; used++) {
    for (; fetched < 6 && fetched < used + 2; fetched++) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, tiles[fetched % 2], ramp + 128 * fetched, sizeof tiles[0],
                         pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    assert(tiles[used % 2][127 - threadIdx.x] == 128 * used + 127 - threadIdx.x);
    pipeline.consumer_release();
  }
}

CASE(tile_of_two_warps, 2, 128) {
  namespace cg = cooperative_groups;
  auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  assert(cg::reduce(tile, 1, cg::plus<int>()) == 64);
}

CASE(graph_search_marks_neighbours, 4, 64) {
  int neighbour = global_index() * 7 % 100, level = ramp[3];
  if (zeros[neighbour] == 0) zeros[neighbour] = level; // <- warning race
}

CASE(maximum_without_an_atomic, 4, 1) {
  int value = ramp[blockIdx.x + 1];
  if (value > *zeros) *zeros = value; // <- race
}

CASE(hash_table_without_an_atomic, 4, 8) {
  int key = ramp[global_index() + 1];
  if (zeros[key % 16] == 0) zeros[key % 16] = key; // <- race
}
