// Mistakes that look alike but need different advice, pitfalls, and their harmless neighbours.
#include <cstdio>
#include <cstdlib>

#include "case.h"

CASE(reduction_lacks_its_barrier, 1, 128) {
  __shared__ int sums[128];
  int t = threadIdx.x;
  sums[t] = ramp[t];
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2)
    if (t < step) sums[t] += sums[t + step]; // <- race
  // advises: Put __syncthreads() between
  if (t == 0) *zeros = sums[0];
}

CASE(total_lacks_its_atomic, 1, 64) {
  zeros[ramp[5]] += ramp[threadIdx.x]; // <- race
  // advises: atomicAdd
}

CASE(shifts_in_place_across_blocks, 2, 1) {
  ramp[blockIdx.x] = ramp[blockIdx.x + 1]; // <- race
  // advises: two buffers
}

CASE(index_leaves_out_the_block, 4, 32) {
  fresh[threadIdx.x] = ramp[threadIdx.x]; // <- warning race
  // says: never reads blockIdx.x
}

CASE(lock_lacks_its_fences, 4, 1) {
  while (atomicCAS(zeros, 0, 1) != 0) continue;
  zeros[1] += 1 + blockIdx.x; // <- race
  // says: __threadfence
  atomicExch(zeros, 0);
}

// NOLINTBEGIN(bugprone-infinite-loop)
CASE(waits_on_a_plain_flag, 2, 1) {
  if (blockIdx.x == 1) {
    zeros[0] = 1;
    return;
  }
  while (zeros[0] == 0) continue; // <- hang
  // says: volatile
  ramp[0] = 5;
}

CASE(plain_flag_happens_to_be_up, 2, 1) {
  if (blockIdx.x == 0) {
    ramp[9] = 42;
    __threadfence();
    zeros[0] = 1; // <- race
    // says: volatile
    return;
  }
  while (zeros[0] == 0) continue;
  fresh[0] = ramp[9];
}
// NOLINTEND(bugprone-infinite-loop)

CASE(marks_spread, 2, 32) {
  int v = global_index();
  if (v == 0 || zeros[v]) zeros[v + ramp[1]] = 1; // <- warning race
  // advises: same mark
}

CASE(cells_live_and_die_in_place, 2, 32) {
  int v = global_index();
  if (zeros[v + 1] == 0) zeros[v] = ramp[v] % 2; // <- race
}

CASE(rewrites_what_is_there, 2, 32) {
  ramp[global_index()] = ramp[ramp[global_index() ^ 1] ^ 1]; // <- warning race
  // advises: there already
}

CASE(shifts_zeros_in_place, 2, 32) {
  zeros[global_index()] = zeros[global_index() + 1]; // <- race
}

CASE(goes_round_the_barrier, 1, 128) {
  __shared__ int tile[128];
  int t = threadIdx.x, n = ramp[100], value = -1;
  if (t < n) {
    tile[t] = t;
    __syncthreads(); // <- warning barrier
    // says: thread 100 of block 0 goes round
    value = tile[n - 1 - t];
  }
  zeros[t] = value;
}

CASE(returns_before_a_loop_of_barriers, 1, 128) {
  int sum = 0;
  fresh[threadIdx.x] = 0;
  if (threadIdx.x >= ramp[100]) return;
  for (int k = 0; k < ramp[3]; k++) {
    sum += ramp[k];
    __syncthreads();
  }
  zeros[threadIdx.x] = sum;
}

CASE(misses_in_an_early_block, 8, 32) {
  zeros[global_index() * 32] = 1; // <- out-of-bounds
  // advises: how the index is computed
}

CASE(divides_by_zero, 1, 32) {
  zeros[threadIdx.x] = 100 / ramp[threadIdx.x ^ 3]; // <- warning pitfall
  // says: thread 3 of block 0 divides an integer by zero
}

CASE(wide_remainder_by_zero, 1, 32) {
  zeros[threadIdx.x] = (int)(((long long)ramp[9] << 40) % ramp[threadIdx.x]); // <- warning pitfall
}

CASE(tests_the_divisor_first, 1, 32) {
  int count = ramp[threadIdx.x];
  zeros[threadIdx.x] = count ? 100 / count : 0;
}

CASE(float_sum_stops_growing, 1, 32) {
  if (threadIdx.x == 0) atomicAdd((float *)zeros, 16777000.0f);
  for (int k = 0; k < ramp[1000]; k++) atomicAdd((float *)zeros, 1.0f); // <- warning pitfall
  // says: 16777216
}

CASE(float_sum_loses_only_dust, 1, 32) {
  atomicAdd((float *)zeros, 1000.0f);
  for (int k = 0; k < ramp[100]; k++) atomicAdd((float *)zeros, 1e-9f);
}

CASE(prints_a_size, 1, 1) {
  printf("%zu\n", (size_t)ramp[1]); // <- warning pitfall
}

CASE(prints_with_two_stars, 1, 1) {
  printf("%*.*f\n", 8, 2, 1.0); // <- warning pitfall
}

CASE(prints_properly, 1, 1) { printf("%llu %hd %*d\n", 1ull, (short)2, 3, 4); }

CASE(two_names_for_dynamic_memory, 1, 32) {
  extern __shared__ int left[], right[];
  left[threadIdx.x] = 1;
  right[threadIdx.x] = 2; // <- warning pitfall
  // says: left and right
  __syncthreads();
  zeros[threadIdx.x] = left[31 - threadIdx.x] * right[31 - threadIdx.x];
}

CASE(two_names_for_two_halves, 1, 32) {
  extern __shared__ int low[], high[];
  low[threadIdx.x] = 1;
  high[32 + threadIdx.x] = 2;
  __syncthreads();
  zeros[threadIdx.x] = low[31 - threadIdx.x] * high[63 - threadIdx.x];
}

CASE(heap_is_full, 1, 1) {
  int *mine = (int *)malloc(1 << 30); // NOLINT(clang-analyzer-unix.Malloc)
  *(int **)fresh = mine;
  mine[ramp[1]] = 1; // <- out-of-bounds
  // says: cudaLimitMallocHeapSize
}

struct Shape {
  __device__ virtual int area() const { return 0; }
};

CASE(object_from_the_host, 1, 1) {
  *(int *volatile *)fresh = host;
  __syncthreads();
  *zeros = ((const Shape *)(fresh + ramp[0]))->area(); // <- host-pointer
  // says: virtual
}

CASE(function_from_the_host, 1, 1) {
  *zeros = ((int (*)())host)(); // <- host-pointer
}
