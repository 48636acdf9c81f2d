// How much code the two levels of instruction cache hold, and how fast a warp runs beyond each.
#include "common/calibration/measuring.h"

enum { KILOBYTE_INSTRUCTIONS = 56 }; // of the 64 that would fit
enum { CHAINS = 4, ROUNDS = 16, SMALLEST_KILOBYTES = 16, SIZES = 5 };

// Its body nearly fills `KILOBYTES`, and could issue an instruction in every cycle.
template <int KILOBYTES> static __global__ void long_loop(float *zeros, int rounds) {
  float x[CHAINS];
  for (int c = 0; c < CHAINS; c++) x[c] = zeros[c];
#pragma unroll 1
  for (int round = 0; round < rounds; round++)
#pragma unroll
    for (int i = 0; i < KILOBYTES * KILOBYTE_INSTRUCTIONS / CHAINS; i++)
      for (int c = 0; c < CHAINS; c++) x[c] = fmaf(x[c], x[c], 0.5f);
  for (int c = 0; c < CHAINS; c++)
    if (x[c] == 12345) *zeros = 0;
}

template <int KILOBYTES> static double interval(const TestCard *card) {
  auto launch = [&](int rounds) {
    long_loop<KILOBYTES><<<card->sms, WARP>>>((float *)card->memory, rounds);
  };
  return cycles_per_round(card, false, ROUNDS, launch) / (KILOBYTES * KILOBYTE_INSTRUCTIONS);
}

// The last size, from `first` on, that runs nearly as fast as that one.
static int last_like(const double *intervals, int first) {
  int last = first;
  while (last + 2 < SIZES && intervals[last + 1] < 1.25 * intervals[first]) last++;
  return last;
}

void calibrate_fetching(const TestCard *card) {
  const double intervals[SIZES] = {interval<16>(card), interval<32>(card), interval<64>(card),
                                   interval<128>(card), interval<256>(card)};
  int inner = last_like(intervals, 0), outer = last_like(intervals, inner + 1);
  print_setting("inner_code_kilobytes", SMALLEST_KILOBYTES << inner);
  print_setting("outer_code_kilobytes", SMALLEST_KILOBYTES << outer);
  print_setting("outer_fetch_interval", intervals[inner + 1]);
  print_setting("l2_fetch_interval", intervals[SIZES - 1]);
}
