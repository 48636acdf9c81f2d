// The cases of the trig workload, which several checks share.
#pragma once

#include <string.h>

#include "common/base/clock.h"
#include "common/check/trig_reference.h"

// `entry` takes (x, first, n).
static inline bool trig_call_and_judge(Trial *trial, const char *entry, const Buffer *x,
                                       size_t first) {
  return CALL(trial, entry, buffer_argument(x), size_argument(first), size_argument(x->count)) &&
         expect_each(trial, x, trig_reference, &(TrigInputs){x->before, first, 1});
}

// One pass over random values.
static inline bool trig_case(Trial *trial, const char *entry, Location location, size_t first,
                             size_t n) {
  if (!case_begin(trial, "first = %zu, n = %zu", first, n)) return false;
  Buffer *x = case_buffer(trial, "x", IN_OUT, FLOAT32, n, location);
  fill_reals(trial, x, -1, 1);
  if (!trig_call_and_judge(trial, entry, x, first)) return false;
  if (serial_timer_start(trial)) {
    trig_serial_pass(x->before, first, n);
    serial_timer_stop(trial);
  }
  return expect_flops(trial, 3.0 * (double)n);
}

static inline size_t trig_random_first(Trial *trial, size_t n) {
  return (size_t)random_integer(trial, n < TRIG_LARGEST_V, (int64_t)(TRIG_LARGEST_V - n));
}

// The cases that every version must pass: awkward sizes, then the hardest values of v and of x.
static inline void trig_cases(Trial *trial, const char *entry, Location location) {
  for (size_t i = 0; i < AWKWARD_SIZE_COUNT; i++)
    trig_case(trial, entry, location, 1, AWKWARD_SIZES[i]);
  enum { SPAN = 1000 };
  const size_t hard_values[] = {
      1 << 24,  // from here on, a float cannot hold every whole number
      31942902, // these two lie nearest to a pole of the tangent
      42781604, TRIG_LARGEST_V - SPAN / 2,
      SPAN / 2, // v starts at 0
  };
  for (size_t i = 0; i < LENGTH_OF(hard_values); i++)
    trig_case(trial, entry, location, hard_values[i] - SPAN / 2, SPAN);
  if (!case_begin(trial, "first = 1, n = %d, x zero, huge and tiny", SPAN)) return;
  Buffer *x = case_buffer(trial, "x", IN_OUT, FLOAT32, SPAN, location);
  fill_wide_reals(trial, x, 100);
  trig_call_and_judge(trial, entry, x, 1);
}

static inline void trig_large_case(Trial *trial, const char *entry, Location location, size_t n) {
  n = size_that_fits(trial, n, sizeof(float));
  trig_case(trial, entry, location, trig_random_first(trial, n), n);
}

// Shows what the same array adds up to in three different orders.
static inline void trig_note_sums(Trial *trial, const char *whose, const float *x, size_t n) {
  float in_order = 0, lanes[4] = {0};
  double in_double = 0;
  for (size_t i = 0; i < n; i++) {
    in_order += x[i];
    lanes[i % 4] += x[i];
    in_double += x[i];
  }
  trial_note(trial, "%s sums to %.8e in one float, %.8e in four float lanes, %.7e in a double.",
             whose, in_order, (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]), in_double);
}

// Measures the serial loop at the original size, unless an earlier lab of this run has.
static inline void trig_time_full_serial(Trial *trial) {
  const char *label = "serial loop";
  if (earlier_full_run(trial, label) > 0 || !case_begin(trial, "the serial loop")) return;
  float *x = case_scratch(trial, TRIG_FULL_COUNT, sizeof *x);
  double start = seconds_now();
  for (int pass = 0; pass < TRIG_FULL_PASSES; pass++) trig_serial_pass(x, 1, TRIG_FULL_COUNT);
  record_full_run(trial, label, seconds_now() - start);
  trig_note_sums(trial, "The serial loop's array", x, TRIG_FULL_COUNT);
}

// Twenty passes over zeros by `entry`; the time is that of the calls alone.
static inline void trig_full_run(Trial *trial, const char *entry, Location location,
                                 const char *label) {
  if (!trig_case(trial, entry, location, 1, TRIG_FULL_PASSES)) return; // to warm up
  if (!case_begin(trial, "%s, %d passes, n = %d", entry, TRIG_FULL_PASSES, TRIG_FULL_COUNT)) return;
  Buffer *x = case_buffer(trial, "x", IN_OUT, FLOAT32, TRIG_FULL_COUNT, location);
  double seconds = 0;
  for (int pass = 0; pass < TRIG_FULL_PASSES; pass++) {
    if (pass > 0) memcpy(x->before, x->after, x->count * sizeof(float));
    if (!CALL(trial, entry, buffer_argument(x), size_argument(1), size_argument(x->count))) return;
    seconds += case_seconds(trial);
  }
  memset(x->before, 0, x->count * sizeof(float));
  if (!expect_each(trial, x, trig_reference, &(TrigInputs){x->before, 1, TRIG_FULL_PASSES})) return;
  record_full_run(trial, label, seconds);
  trig_note_sums(trial, "Your array", x->after, x->count);
}
