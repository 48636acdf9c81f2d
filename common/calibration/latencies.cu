// How long a warp waits for a load from L1, L2 and DRAM, and how much each cache holds.
#include "common/calibration/measuring.h"

enum { TEAM = 8, ROUNDS = 1024, L1_STEP_BYTES = 8 << 10, L2_STEPS = 32 };
enum { FAR_APART = 33 }; // lines, so that no two loads fare alike for being neighbours

// The warps read lines that are SPACING apart, and each waits for one load before it starts the
// next. They begin again after `wrap_bytes`.
template <bool USES_L1, bool MEETS, int SPACING>
static __global__ void chase(const char *zeros, unsigned wrap_bytes, int rounds) {
  unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned first = thread / WARP * SPACING * LINE_BYTES + thread % WARP * sizeof(int), at = first;
  unsigned stride = gridDim.x * blockDim.x * SPACING * sizeof(int);
  const char *next = zeros + at;
#pragma unroll TEAM
  for (int round = 0; round < rounds; round++) {
    unsigned zero = USES_L1 ? __ldca((const unsigned *)next) : __ldcg((const unsigned *)next);
    at = at + stride < wrap_bytes ? at + stride : first;
    next = zeros + at + zero;
    if (MEETS) __syncthreads_or(zero);
  }
  if (!next) __trap();
}

template <bool USES_L1, bool MEETS, int SPACING = 1>
static double chase_cycles(const TestCard *card, int blocks, int warps, size_t wrap_bytes,
                           int rounds) {
  return cycles_per_round(card, wrap_bytes > card->l2_bytes, rounds, [&](int count) {
    chase<USES_L1, MEETS, SPACING>
        <<<blocks, warps * WARP>>>(card->memory, (unsigned)wrap_bytes, count);
  });
}

// The most that `blocks` can read again and again before a tenth of their loads miss the cache.
template <bool USES_L1>
static size_t capacity(const TestCard *card, int blocks, size_t step, double miss_latency) {
  double hit_latency = chase_cycles<USES_L1, false>(card, blocks, TEAM, step, ROUNDS);
  size_t bytes = step;
  while (bytes + step <= card->l2_bytes &&
         chase_cycles<USES_L1, false>(card, blocks, TEAM, bytes + step, ROUNDS) <
             hit_latency + (miss_latency - hit_latency) / 10)
    bytes += step;
  return bytes;
}

// The wait grows with DRAM's utilization u as that of a single queue does: by u / (1 - u) times a
// constant.
static double queue_latency(const TestCard *card, double idle_latency) {
  double peak = read_bytes_per_cycle(card);
  int loading = (int)(peak * idle_latency / (TEAM * LINE_BYTES) * 2 / 3) + 1;
  int resident = card->full_blocks * FULL_BLOCK / (TEAM * WARP);
  int blocks = loading < resident ? loading : resident;
  double latency =
      chase_cycles<false, false>(card, blocks, TEAM, card->memory_bytes / 2, ROUNDS / TEAM);
  double utilization = blocks * TEAM * LINE_BYTES / latency / peak;
  return (latency - idle_latency) * (1 - utilization) / utilization;
}

void calibrate_latencies(const TestCard *card) {
  size_t all = card->memory_bytes / 2;
  double addressing = 2 * arithmetic_latency(card); // a 64-bit addition takes two steps
  double l1 = chase_cycles<true, false>(card, 1, 1, L1_STEP_BYTES, ROUNDS);
  double l2 = chase_cycles<false, false>(card, TEAM, 1, 128 * LINE_BYTES * TEAM, ROUNDS);
  double dram = chase_cycles<false, false>(card, 1, TEAM, all, ROUNDS);
  double meeting = chase_cycles<true, true>(card, 1, TEAM, L1_STEP_BYTES, ROUNDS) - l1;
  double mean = chase_cycles<false, false, FAR_APART>(card, 1, TEAM, all, ROUNDS);
  double slowest = chase_cycles<false, true, FAR_APART>(card, 1, TEAM, all, ROUNDS) - meeting;
  print_setting("l1_latency", l1 - addressing);
  print_setting("l1_kilobytes", (double)capacity<true>(card, 1, L1_STEP_BYTES, l2) / 1024);
  print_setting("l2_latency", l2 - addressing);
  print_setting("l2_private_share",
                (double)capacity<false>(card, card->sms, card->l2_bytes / L2_STEPS, dram) /
                    (double)card->l2_bytes);
  print_setting("dram_latency", dram - addressing);
  // The model's delay is 4 u^3 - 1 spreads for an even u. The largest of n averages 4 n / (n + 3)
  // - 1.
  print_setting("dram_spread", (slowest - mean) / (4.0 * TEAM / (TEAM + 3) - 1));
  print_setting("dram_queue_latency", queue_latency(card, dram));
}
