// Local variables that are never given a value, and correct code that only looks so.
#include "case.h"

// The mistakes are the point. NOLINTBEGIN(clang-analyzer-core.*)
#pragma GCC diagnostic ignored "-Wuninitialized"

CASE(sum_never_cleared, 1, 32) {
  float sum;
  for (int i = 0; i < ramp[9]; i++) sum += (float)ramp[i]; // <- uninitialized
  // says: a variable that thread 0 of block 0 has not given a value
  zeros[threadIdx.x] = (int)(sum * 2);
}

CASE(count_never_cleared, 1, 32) {
  int count;
  for (int i = threadIdx.x; i < ramp[200]; i += 32) count += ramp[i]; // <- uninitialized
  atomicAdd(zeros, count);
}

CASE(array_of_sums_never_cleared, 1, 32) {
  int sums[4];
  for (int i = 0; i < ramp[9]; i++)
    for (int j = 0; j < 4; j++) sums[j] += ramp[i + j]; // <- uninitialized
  for (int j = 0; j < 4; j++) zeros[4 * threadIdx.x + j] = sums[j];
}

CASE(threads_past_the_end_have_no_value, 1, 32) {
  float value;
  if (threadIdx.x < ramp[20]) value = (float)ramp[threadIdx.x];
  for (int step = 16; step > 0; step /= 2)
    value += __shfl_down_sync(kWarp, value, step); // <- uninitialized
  if (threadIdx.x == 0) *zeros = (int)value;
}

CASE(unset_value_passes_through_a_tile, 1, 32) {
  __shared__ int tile[32];
  int value;
  if (threadIdx.x < ramp[20]) value = ramp[threadIdx.x];
  tile[threadIdx.x] = value;
  __syncthreads();
  if (threadIdx.x == 0) *zeros = tile[0] + tile[31]; // <- uninitialized
  // says: thread 31 of block 0
}

CASE(largest_has_no_first_value, 1, 32) {
  float largest;
  for (int i = 0; i < ramp[9]; i++) largest = fmaxf(largest, (float)ramp[i]); // <- uninitialized
  zeros[threadIdx.x] = (int)largest;
}

CASE(edge_threads_drop_what_they_compute, 1, 32) {
  int own, sum = 0;
  if (threadIdx.x < ramp[20]) own = ramp[threadIdx.x];
  for (int i = 0; i < ramp[9]; i++) {
    if (ramp[i] > own) sum += own;
    __syncthreads();
  }
  if (threadIdx.x < ramp[20]) zeros[threadIdx.x] = sum;
}

CASE(unset_sum_in_a_branch_not_taken, 1, 32) {
  if (ramp[1] == 1) return;
  int sum;
  for (int i = 0; i < ramp[9]; i++) sum += ramp[i];
  zeros[threadIdx.x] = sum;
}

CASE(first_round_sets_the_sum, 1, 32) {
  int sum;
  for (int i = 0; i < ramp[9]; i++) sum = i == 0 ? ramp[i] : sum + ramp[i];
  zeros[threadIdx.x] = sum;
}

CASE(one_lane_sets_what_all_use, 1, 32) {
  int start;
  if (threadIdx.x == 0) start = atomicAdd(zeros, 32);
  fresh[__shfl_sync(kWarp, start, 0) + threadIdx.x] = 1;
}

CASE(set_and_used_under_one_condition, 1, 32) {
  int kept;
  if (ramp[threadIdx.x] < 5) kept = ramp[100];
  __syncthreads();
  if (ramp[threadIdx.x] < 5) zeros[threadIdx.x] = kept + 1;
}
// NOLINTEND(clang-analyzer-core.*)
