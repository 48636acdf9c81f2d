// How fast sectors move between an SM, L2 and DRAM, and how fast L2 does atomics.
#include <math.h>

#include "common/calibration/measuring.h"

enum { IN_FLIGHT = 8, THREADS = 256 };
enum AccessKind { READ, WRITE, COPY, ADD, ADD_FLOAT };

template <AccessKind KIND> static __global__ void stream(int4 *zeros, size_t half) {
  int4 *at = zeros + (size_t)blockIdx.x * THREADS * 2 + threadIdx.x;
  int4 first = at[0], second = at[THREADS];
  if (KIND == COPY ||
      (first.x | first.y | first.z | first.w | second.x | second.y | second.z | second.w))
    at[half] = first, at[half + THREADS] = second;
}

template <AccessKind KIND> static void stream_quarters(const TestCard *card, int first, int count) {
  size_t quarter = card->memory_bytes / 4 / sizeof(int4);
  stream<KIND><<<(unsigned)(count * quarter / THREADS / 2), THREADS>>>(
      (int4 *)card->memory + first * quarter, KIND == COPY ? 2 * quarter : 0);
}

void flush_l2(const TestCard *card) { stream_quarters<READ>(card, 3, 1); }

template <AccessKind KIND> static double dram_bytes_per_cycle(const TestCard *card) {
  double seconds = median_seconds(card, true, [&] { stream_quarters<KIND>(card, 0, 2); });
  double bytes = (double)card->memory_bytes / (KIND == COPY ? 1 : 2);
  return bytes / ((seconds - launch_seconds(card)) * card->hertz);
}

double read_bytes_per_cycle(const TestCard *card) { return dram_bytes_per_cycle<READ>(card); }
double copy_bytes_per_cycle(const TestCard *card) { return dram_bytes_per_cycle<COPY>(card); }

// Reading takes longer after a memset, by what that has left to be written back.
static double dirty_bytes(const TestCard *card) {
  size_t quarter = card->memory_bytes / 4;
  auto fill = [&] { require(cudaMemsetAsync(card->memory + 2 * quarter, 0, quarter)); };
  auto read = [&] { stream_quarters<READ>(card, 0, 1); };
  double after_fill = median_seconds_after(fill, read), clean = median_seconds(card, true, read);
  double write_interval = 2 / copy_bytes_per_cycle(card) - 1 / read_bytes_per_cycle(card);
  return (after_fill - clean) * card->hertz / write_interval;
}

// Lanes go in groups of `together` to places picked at random among `places`, `spacing` bytes
// apart. Within a group they are `lane_stride` bytes apart.
typedef struct {
  unsigned together, lane_stride, places, spacing;
} Scattering;

template <AccessKind KIND>
static __global__ void __launch_bounds__(FULL_BLOCK)
    scatter(char *zeros, Scattering scattering, int rounds) {
  unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, seen = 0;
  unsigned random = (thread / scattering.together + 1) * 0x9e3779b1u;
  random = (random ^ random >> 15) * 0x85ebca6bu;
  zeros += thread % scattering.together * scattering.lane_stride;
  for (int round = 0; round < rounds; round++)
#pragma unroll
    for (int i = 0; i < IN_FLIGHT; i++) {
      random = random * 1664525 + 1013904223;
      char *at = zeros + __umulhi(random, scattering.places) * scattering.spacing;
      if (KIND == READ) seen |= __ldcg((unsigned *)at);
      if (KIND == WRITE) *(unsigned *)at = 0;
      if (KIND == ADD) atomicAdd((unsigned *)at, rounds < 0);
      if (KIND == ADD_FLOAT) atomicAdd((float *)at, rounds < 0);
    }
  if (seen) *zeros = 0;
}

// The cycles from one group's request to the next, over all the blocks.
template <AccessKind KIND>
static double interval(const TestCard *card, int blocks, Scattering scattering, int rounds) {
  bool is_cold = (size_t)scattering.places * scattering.spacing > card->l2_bytes;
  double cycles = cycles_per_round(card, is_cold, rounds, [&](int count) {
    scatter<KIND><<<blocks, FULL_BLOCK>>>(card->memory, scattering, count);
  });
  return cycles / ((double)blocks * FULL_BLOCK / scattering.together * IN_FLIGHT);
}

static Scattering over_sectors(size_t bytes) {
  return {1, 0, (unsigned)(bytes / SECTOR_BYTES), SECTOR_BYTES};
}

static Scattering over_lines(size_t bytes) {
  return {WARP, sizeof(int), (unsigned)(bytes / LINE_BYTES), LINE_BYTES};
}

// One thread of each block takes the lock, and adds to the word that it guards.
static __global__ void take_turns(int *lock, volatile int *total, int rounds) {
  for (int round = 0; round < rounds; round++) {
    while (atomicCAS(lock, 0, 1) != 0) continue;
    __threadfence();
    *total = *total + (rounds < 0);
    __threadfence();
    atomicExch(lock, 0);
  }
}

static double lock_interval(const TestCard *card) {
  int *words = (int *)card->memory;
  auto launch = [&](int rounds) {
    take_turns<<<card->sms, 1>>>(words, words + LINE_BYTES, rounds);
  };
  return cycles_per_round(card, false, 2, launch) / card->sms;
}

static void calibrate_atomics(const TestCard *card) {
  enum { BLOCKS = 16, ROUNDS = 2 };
  Scattering one_word = {1, 0, 1, 0}, a_line_each = {WARP, LINE_BYTES, 1, 0};
  double one = interval<ADD>(card, BLOCKS, one_word, ROUNDS);
  print_setting("atomic_interval", one);
  print_setting("float_atomic_interval", interval<ADD_FLOAT>(card, BLOCKS, one_word, ROUNDS));
  print_setting("lock_interval", lock_interval(card));
  // The lanes that share a slice of L2 take turns.
  print_setting("l2_slice_bytes", exp2(round(log2(interval<ADD>(card, BLOCKS, a_line_each, ROUNDS) /
                                                  one * LINE_BYTES))));
}

void calibrate_bandwidths(const TestCard *card) {
  enum { SECTORS = LINE_BYTES / SECTOR_BYTES, SM_ROUNDS = 32, ROUNDS = 8 };
  int all = card->full_blocks;
  Scattering cached = over_lines(card->l2_bytes / 8);
  print_setting("sm_read_interval", interval<READ>(card, 1, cached, SM_ROUNDS) / SECTORS);
  print_setting("sm_write_interval", interval<WRITE>(card, 1, cached, SM_ROUNDS) / SECTORS);
  print_setting("l2_read_interval",
                interval<READ>(card, all, cached, ROUNDS) / SECTORS * card->sms);
  print_setting("l2_write_interval",
                interval<WRITE>(card, all, cached, ROUNDS) / SECTORS * card->sms);

  // Reads at random miss L2 in proportion to how much of their range it cannot hold.
  double read_rate = read_bytes_per_cycle(card);
  size_t near = 2 * card->l2_bytes, far = card->memory_bytes / 2;
  double near_interval = interval<READ>(card, all, over_sectors(near), ROUNDS);
  double far_interval = interval<READ>(card, all, over_sectors(far), ROUNDS);
  double per_byte = (far_interval - near_interval) / (1 / (double)near - 1 / (double)far);
  double miss_interval = far_interval + per_byte / (double)far;
  print_setting("l2_common_share", per_byte / miss_interval / (double)card->l2_bytes);
  print_setting("l2_dirty_share", dirty_bytes(card) / (double)card->l2_bytes);
  print_setting("dram_random_bytes", miss_interval * read_rate);
  print_setting("dram_read_gain", read_rate / copy_bytes_per_cycle(card));
  calibrate_atomics(card);
}
