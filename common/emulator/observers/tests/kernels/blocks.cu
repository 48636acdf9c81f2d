// Races, barriers and warp masks within a block, and sound kernels that look like them.
#include <cooperative_groups.h>

#include "case.h"

namespace cg = cooperative_groups;

CASE(no_barrier_after_filling, 1, 64) {
  __shared__ int tile[64];
  tile[threadIdx.x] = ramp[threadIdx.x]; // <- race
  // says: thread 32 of block 0 writes tile[32] and thread 31 of the same block reads it
  zeros[threadIdx.x] = tile[63 - threadIdx.x];
}

CASE(no_barrier_within_a_warp, 1, 32) {
  __shared__ int tile[32];
  tile[threadIdx.x] = ramp[threadIdx.x]; // <- race
  // says: of the same warp reads it
  zeros[threadIdx.x] = tile[threadIdx.x ^ 1];
}

CASE(no_barrier_in_global_memory, 1, 64) {
  zeros[threadIdx.x] = 1; // <- race
  fresh[threadIdx.x] = zeros[63 - threadIdx.x];
}

CASE(scan_in_place, 1, 64) {
  __shared__ int sums[64];
  sums[threadIdx.x] = 1;
  for (int step = 1; step < 64; step *= 2) {
    __syncthreads();
    if (threadIdx.x >= step) sums[threadIdx.x] += sums[threadIdx.x - step]; // <- race
  }
  zeros[threadIdx.x] = sums[threadIdx.x];
}

CASE(reader_overwrites_what_all_read, 1, 64) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 1;
  __syncthreads();
  zeros[threadIdx.x] = total;
  __syncwarp();
  if (threadIdx.x == 63) total = 2; // <- race
  // says: writes total and
  __syncthreads();
  fresh[threadIdx.x] = total;
}

CASE(histogram_without_atomics, 1, 64) {
  zeros[ramp[threadIdx.x] % 8]++; // <- race
}

CASE(all_increment_one_counter, 1, 32) {
  *zeros += 1; // <- race
}

CASE(different_values_to_one_word, 1, 32) {
  *zeros = threadIdx.x; // <- race
}

CASE(bins_cleared_too_late, 1, 64) {
  __shared__ int bins[64];
  bins[threadIdx.x] = 0; // <- race
  atomicAdd(&bins[ramp[threadIdx.x] % 8], 1);
  __syncthreads();
  zeros[threadIdx.x] = bins[threadIdx.x];
}

CASE(bins_flushed_too_soon, 1, 64) {
  __shared__ int bins[64];
  bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[ramp[threadIdx.x] % 8], 1); // <- race
  if (bins[threadIdx.x]) atomicAdd(&zeros[threadIdx.x], bins[threadIdx.x]);
}

CASE(lockstep_maximum, 1, 32) {
  __shared__ volatile int best[32];
  int t = threadIdx.x;
  best[t] = ramp[t];
  __syncwarp();
  for (int step = ramp[16]; step > 0; step /= 2)
    if (t < step && best[t + step] > best[t]) best[t] = best[t + step]; // <- race
  if (t == 0) *zeros = best[0];
}

CASE(lockstep_in_global_memory, 1, 32) {
  volatile int *sums = ramp;
  for (int step = 16; step > 0; step /= 2) sums[threadIdx.x] += sums[threadIdx.x + step]; // <- race
}

CASE(syncwarp_between_warps, 1, 64) {
  __shared__ int tile[64];
  tile[threadIdx.x] = 1; // <- race
  __syncwarp();
  zeros[threadIdx.x] = tile[threadIdx.x ^ 32];
}

CASE(syncwarp_of_the_wrong_half, 1, 32) {
  __shared__ int tile[32];
  tile[threadIdx.x] = 1; // <- race
  __syncwarp(threadIdx.x < 16 ? 0xffff : 0xffff0000);
  zeros[threadIdx.x] = tile[threadIdx.x ^ 16];
}

CASE(one_byte_of_a_word, 1, 2) {
  if (threadIdx.x == 0) ((char *)zeros)[3] = 1; // <- race
  if (threadIdx.x == 1) *fresh = *zeros;
}

CASE(vector_over_a_word, 1, 64) {
  if (threadIdx.x < 32) ((int4 *)zeros)[threadIdx.x] = make_int4(1, 2, 3, 4); // <- race
  // says: thread 1 of block 0 writes zeros[7] and thread 32
  if (threadIdx.x == 32) *fresh = zeros[7];
}

CASE(all_store_the_same, 2, 64) {
  *zeros = 7; // <- warning race
  // says: with the same value
}

CASE(all_store_the_same_and_read_it, 1, 64) {
  __shared__ int limit[2];
  limit[0] = 7; // <- warning race
  fresh[threadIdx.x] = limit[zeros[0]];
}

CASE(neighbouring_bytes, 2, 128) {
  ((char *)zeros)[global_index() ^ 5] = 1;
  ((short *)ramp)[global_index()]++;
}

CASE(own_elements_at_two_widths, 1, 64) {
  ((int2 *)zeros)[threadIdx.x] = make_int2(1, 2);
  fresh[threadIdx.x] = zeros[2 * threadIdx.x + ramp[1]];
}

CASE(tree_reduction, 4, 128) {
  __shared__ int partial[128];
  int t = threadIdx.x;
  partial[t] = ramp[global_index()];
  for (int step = 64; step > 0; step /= 2) {
    __syncthreads();
    if (t < step) partial[t] += partial[t + step];
  }
  if (t == 0) atomicAdd(zeros, partial[0]);
}

CASE(warp_tail_with_syncwarp, 1, 32) {
  __shared__ int partial[64];
  int t = threadIdx.x, sum = ramp[t];
  partial[t] = sum;
  partial[t + 32] = 0;
  for (int step = 16; step > 0; step /= 2) {
    __syncwarp();
    sum += partial[t + step];
    __syncwarp();
    partial[t] = sum;
  }
  assert(t != 0 || sum == 496);
}

CASE(shuffle_reduction, 4, 128) {
  __shared__ int sums[32];
  int sum = 1, lane = threadIdx.x % 32;
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(kWarp, sum, step);
  if (lane == 0) sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  sum = lane < blockDim.x / 32 ? sums[lane] : 0;
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(kWarp, sum, step);
  assert(sum == 128);
}

CASE(tiles_of_eight_lanes, 1, 64) {
  __shared__ int tile[64];
  auto group = cg::tiled_partition<8>(cg::this_thread_block());
  tile[threadIdx.x] = 1;
  group.sync();
  zeros[threadIdx.x] = tile[threadIdx.x ^ 7];
}

CASE(syncwarp_is_transitive, 1, 3) {
  if (threadIdx.x == 0) *zeros = 1;
  if (threadIdx.x < 2) __syncwarp(3);
  if (threadIdx.x > 0) __syncwarp(6);
  if (threadIdx.x == 2) *fresh = *zeros;
}

CASE(private_histogram, 4, 128) {
  __shared__ int bins[128];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = global_index(); i < 4096; i += 512) atomicAdd(&bins[ramp[i] * 7 % 100], 1);
  __syncthreads();
  if (bins[threadIdx.x]) atomicAdd(&zeros[threadIdx.x], bins[threadIdx.x]);
}

CASE(double_buffered_matmul, 1, 256) {
  __shared__ int a[2][16][16], b[2][16][16];
  int x = threadIdx.x % 16, y = threadIdx.x / 16, sum = 0;
  a[0][y][x] = ramp[y * 64 + x];
  b[0][y][x] = ramp[y * 16 + x];
  for (int tile = 0; tile < 4; tile++) {
    __syncthreads();
    if (tile < 3) {
      a[~tile & 1][y][x] = ramp[y * 64 + 16 * (tile + 1) + x];
      b[~tile & 1][y][x] = ramp[(16 * (tile + 1) + y) * 16 + x];
    }
    for (int k = 0; k < 16; k++) sum += a[tile & 1][y][k] * b[tile & 1][k][x];
  }
  fresh[threadIdx.x] = sum;
}

CASE(flag_between_warps, 1, 64) {
  __shared__ volatile int flag, message;
  if (threadIdx.x == 0) flag = 0;
  __syncthreads();
  if (threadIdx.x == 32) {
    message = 5;
    flag = 1;
  }
  if (threadIdx.x == 0) {
    while (!flag) continue;
    *zeros = message;
  }
}

CASE(flag_between_lanes, 1, 2) {
  volatile int *flag = zeros;
  if (threadIdx.x == 1) {
    *fresh = 5;
    __threadfence_block();
    *flag = 1;
  } else {
    while (!*flag) __nanosleep(10);
    assert(*fresh == 5);
  }
}

CASE(lock_in_shared_memory, 1, 64) {
  __shared__ int lock, total;
  if (threadIdx.x == 0) lock = total = 0;
  __syncthreads();
  while (atomicCAS(&lock, 0, 1)) continue;
  __threadfence_block();
  total++;
  __threadfence_block();
  atomicExch(&lock, 0);
  __syncthreads();
  assert(total == 64);
}

CASE(producer_and_consumer_barriers, 1, 96) {
  __shared__ int tile[32];
  if (threadIdx.x < 32) {
    tile[threadIdx.x] = 1;
    asm volatile("bar.arrive 1, 64;" ::: "memory");
  } else if (threadIdx.x < 64) {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    zeros[threadIdx.x] = tile[63 - threadIdx.x];
  }
}

CASE(outside_a_numbered_barrier, 1, 96) {
  if (threadIdx.x < 32) zeros[threadIdx.x] = 1; // <- race
  if (threadIdx.x < 64) asm volatile("bar.sync 1, 64;" ::: "memory");
  if (threadIdx.x >= 64) fresh[threadIdx.x] = zeros[threadIdx.x - 64];
}

CASE(warps_at_different_barriers, 1, 64) {
  if (threadIdx.x >= 32) {
    atomicAdd(zeros, 1);
    __syncthreads(); // <- barrier
    // says: thread 32 and 31 more wait here, while thread 0 and 31 more wait at
    atomicMax(zeros + 1, 1);
  } else {
    fresh[threadIdx.x] = 1;
    __syncthreads();
    ramp[threadIdx.x] = 2;
  }
}

CASE(barrier_in_an_uneven_loop, 1, 64) {
  for (int i = threadIdx.x; i < ramp[100]; i += 64) {
    atomicAdd(zeros, 1);
    __syncthreads(); // <- barrier
  }
  atomicAdd(zeros + 1, 1);
  __syncthreads();
}

CASE(exited_threads_have_arrived, 1, 96) {
  __shared__ int tile[96];
  tile[threadIdx.x] = 1;
  if (threadIdx.x >= 40) return;
  __syncthreads();
  zeros[threadIdx.x] = tile[95 - threadIdx.x];
}

CASE(mask_leaves_out_a_caller, 1, 32) {
  zeros[threadIdx.x] = __shfl_sync(0xffff, ramp[threadIdx.x], 0); // <- barrier
  // says: lane 16 of its warp, which the mask 0x0000ffff leaves out
}

CASE(mask_names_absent_lanes, 1, 32) {
  if (threadIdx.x < 16) zeros[threadIdx.x] = __ballot_sync(kWarp, 1); // <- barrier
  // says: lane 16 never comes
  __syncthreads();
}

CASE(shuffle_from_an_exited_lane, 1, 32) {
  if (threadIdx.x >= 20) return;
  int sum = 1;
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(kWarp, sum, step); // <- barrier
  // says: takes no part
  if (threadIdx.x == 0) *zeros = sum;
}

CASE(shuffle_from_an_exited_lane_is_dropped, 1, 32) {
  if (threadIdx.x >= 16) return;
  int sum = 1;
  for (int step = 8; step > 0; step /= 2) sum += __shfl_down_sync(kWarp, sum, step);
  if (threadIdx.x == 0) *zeros = sum;
}

CASE(mask_from_a_ballot, 1, 32) {
  unsigned mask = __ballot_sync(kWarp, threadIdx.x < 20);
  if (threadIdx.x < 20) zeros[threadIdx.x] = __shfl_sync(mask, ramp[threadIdx.x], 3);
  __syncthreads();
}

CASE(endless_loop, 1, 32) {
  for (int i = threadIdx.x; i < 64; i += zeros[0]) atomicAdd(ramp, 1); // <- hang
}

CASE(flag_that_nobody_sets, 2, 32) {
  while (!*(volatile int *)zeros) continue; // <- hang
}
