// Checks y = a * x + y, with the arrays on the device and on the host.
#include <math.h>

#include "common/check/check.h"

enum { WIDE_SIZE = 1000, COUNTED_SIZE = 300007, TIMED_SIZE = 1 << 26 };
enum { LARGE_SIZE = TIMED_SIZE + 1 }; // past 65,535 blocks of 1,024 threads

typedef struct {
  float a;
  const float *x, *y;
} Inputs;

static Expected reference(size_t i, const void *context) {
  const Inputs *in = context;
  double product = (double)in->a * in->x[i];
  // Two roundings at most: a fused multiply-add makes only one.
  return (Expected){product + in->y[i], (fabs(product) + fabsf(in->y[i])) * 2.01 * FLOAT_ROUNDOFF};
}

static void serial_saxpy(size_t n, float a, const float *x, float *y) {
  for (size_t i = 0; i < n; i++) y[i] = a * x[i] + y[i];
}

static const char *entry_for(Location location) {
  return location == ON_DEVICE ? "saxpy_device" : "saxpy_host";
}

static bool call_and_judge(Trial *trial, float a, const Buffer *x, const Buffer *y) {
  return CALL(trial, entry_for(x->location), size_argument(x->count), real_argument(a),
              buffer_argument(x), buffer_argument(y)) &&
         expect_each(trial, y, reference, &(Inputs){a, x->before, y->before});
}

static void saxpy_case(Trial *trial, Location location, size_t n) {
  if (!case_begin(trial, "n = %zu", n)) return;
  float a = (float)random_real(trial, 1.5, 3);
  Buffer *x = case_buffer(trial, "x", INPUT, FLOAT32, n, location);
  Buffer *y = case_buffer(trial, "y", IN_OUT, FLOAT32, n, location);
  fill_reals(trial, x, 0.25, 1); // away from 0, so that a skipped element always shows
  fill_reals(trial, y, -4, 4);
  if (!call_and_judge(trial, a, x, y)) return;
  expect_flops(trial, (double)n);
  if (serial_timer_start(trial)) {
    serial_saxpy(n, a, x->before, y->before);
    serial_timer_stop(trial);
  }
}

static void wide_case(Trial *trial, Location location, float a) {
  if (!case_begin(trial, "n = %d, a = %g, x and y negative, zero, huge and tiny", WIDE_SIZE, a))
    return;
  Buffer *x = case_buffer(trial, "x", INPUT, FLOAT32, WIDE_SIZE, location);
  Buffer *y = case_buffer(trial, "y", IN_OUT, FLOAT32, WIDE_SIZE, location);
  fill_wide_reals(trial, x, 60);
  fill_wide_reals(trial, y, 100);
  call_and_judge(trial, a, x, y);
}

static void small_cases(Trial *trial, Location location) {
  const float factors[] = {1, -1, 0, -2.7f, 3e-17f, 3e17f};
  for (size_t i = 0; i < AWKWARD_SIZE_COUNT; i++) saxpy_case(trial, location, AWKWARD_SIZES[i]);
  for (size_t i = 0; i < LENGTH_OF(factors); i++) wide_case(trial, location, factors[i]);
}

static void device_case(Trial *trial, size_t n) { saxpy_case(trial, ON_DEVICE, n); }

static void check_device(Trial *trial) {
  small_cases(trial, ON_DEVICE);
  device_case(trial, COUNTED_SIZE);
  case_charge(trial, "element", COUNTED_SIZE);
  trial_use_small_card(trial);
  device_case(trial, COUNTED_SIZE);
}

static void check_host(Trial *trial) {
  small_cases(trial, ON_HOST);
  trial_use_small_card(trial);
  saxpy_case(trial, ON_HOST, PAST_16_BITS);
}

static void check_large_device(Trial *trial) {
  device_case(trial, size_that_fits(trial, 1 << 25, 2 * sizeof(float))); // 2^17 blocks of 256
  device_case(trial, size_that_fits(trial, LARGE_SIZE, 2 * sizeof(float)));
}

static void check_large_host(Trial *trial) {
  saxpy_case(trial, ON_HOST, size_that_fits(trial, PAST_24_BITS, 2 * sizeof(float)));
}

static void time_saxpy(Trial *trial) {
  size_t n = size_that_fits(trial, TIMED_SIZE, 2 * sizeof(float));
  score_timing(trial, "saxpy_device", n, time_case(trial, device_case, n),
               (Work){.bytes = 3.0 * sizeof(float) * (double)n, .flops = 2.0 * (double)n});
}

const LabCheck LAB_CHECK = {.tasks = {{"saxpy_device", check_device, check_large_device},
                                      {"saxpy_host", check_host, check_large_host}},
                            .time = time_saxpy};
