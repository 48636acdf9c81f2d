// Threads' own arrays, and words that are written a bit or a byte at a time.
#include "case.h"

// The mistakes are the point. NOLINTBEGIN(clang-analyzer-core.*)

CASE(own_counts_never_cleared, 1, 32) {
  int counts[64];
  for (int k = 0; k < ramp[20]; k++) counts[ramp[k] % 10]++; // <- uninitialized
  // says: of a local array, which has not been given a value
  // advises: A thread's own array
  zeros[threadIdx.x] = counts[ramp[7]];
}

CASE(own_bytes_never_cleared, 1, 32) {
  unsigned char counts[26];
  for (int k = 0; k < ramp[20]; k++) counts[ramp[k] % 10]++; // <- uninitialized
  zeros[threadIdx.x] = counts[ramp[7]];
}

CASE(own_array_read_past_its_filled_part, 1, 32) {
  int best[16];
  for (int k = 0; k < ramp[8]; k++) best[k] = ramp[k];
  if (best[ramp[threadIdx.x] % 9] > 3) zeros[threadIdx.x] = 1; // <- uninitialized
  // says: thread 8 of block 0 reads element 8
}

CASE(own_stack_is_partly_filled, 1, 32) {
  int stack[32], top = 0, sum = 0;
  for (int k = 0; k < ramp[threadIdx.x]; k++) stack[top++] = ramp[k];
  while (top > 0) sum += stack[--top];
  zeros[threadIdx.x] = sum;
}

struct ShortList {
  int count, items[15];
};

CASE(own_list_is_copied_out_half_full, 1, 32) {
  ShortList list;
  for (list.count = 0; list.count < ramp[3]; list.count++) list.items[list.count] = 1;
  ((ShortList *)zeros)[threadIdx.x] = list;
}

CASE(every_bit_is_set_or_cleared, 1, 32) {
  volatile unsigned &word = ((unsigned *)fresh)[threadIdx.x];
  for (int bit = 0; bit < ramp[32]; bit++)
    word = ramp[bit] % 3 ? word | 1u << bit : word & ~(1u << bit);
  if (word > 5) zeros[threadIdx.x] = 1;
}

CASE(atomics_set_or_clear_every_bit, 1, 32) {
  if (threadIdx.x % 2)
    atomicOr(fresh, 1 << threadIdx.x);
  else
    atomicAnd(fresh, ~(1 << threadIdx.x));
}

CASE(bit_fields_leave_spare_bits, 1, 32) {
  volatile unsigned &word = ((unsigned *)fresh)[threadIdx.x];
  word = (word & ~7u) | (ramp[threadIdx.x] & 3);
  if ((word >> ramp[1] & 1) != 0) zeros[threadIdx.x] = 1;
}

CASE(bits_are_only_set, 1, 32) {
  fresh[threadIdx.x] |= 1 << ramp[3]; // <- uninitialized
}

CASE(bitmap_never_cleared, 1, 8) {
  atomicOr(fresh, 1 << 2 * threadIdx.x); // <- uninitialized
}

CASE(tests_a_bit_that_was_not_set, 1, 32) {
  int word = fresh[threadIdx.x] | ramp[1]; // <- uninitialized
  if (word & ramp[2]) zeros[threadIdx.x] = 1;
}

// As cuda::atomic_ref does it.
static __device__ void store_byte(char *byte, unsigned value) {
  unsigned *word = (unsigned *)((size_t)byte & ~(size_t)3), shift = (size_t)byte % 4 * 8;
  unsigned old = *(volatile unsigned *)word, seen;
  while ((seen = atomicCAS(word, old, (old & ~(0xffu << shift)) | value << shift)) != old)
    old = seen;
}

__device__ __align__(4) char five_flags[5];

CASE(atomic_stores_one_byte, 1, 5) {
  store_byte((char *)fresh + threadIdx.x, 1);
  store_byte(five_flags + threadIdx.x, 1);
}

CASE(whole_word_over_the_last_byte, 1, 1) {
  atomicAdd((int *)five_flags + ramp[1], 1); // <- out-of-bounds
}

CASE(result_is_overwritten, 1, 32) {
  volatile int &result = zeros[threadIdx.x];
  result = 2 * fresh[threadIdx.x];
  result = 1;
}

CASE(ticket_from_an_unwritten_counter, 1, 32) {
  zeros[atomicAdd(fresh, 1) & 31] = 1; // <- uninitialized
}

CASE(returns_before_filling_the_tile, 1, 64) {
  __shared__ int tile[64];
  if (threadIdx.x >= ramp[50]) return;
  tile[threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x < 32)
    zeros[threadIdx.x] = tile[threadIdx.x] + tile[threadIdx.x + 32]; // <- uninitialized
  // says: return before
  // advises: Keep all threads
}
// NOLINTEND(clang-analyzer-core.*)
