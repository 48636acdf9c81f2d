#include "common/check/check.h"

enum { TIMED_SIZE = 1 << 18 };

static Expected doubled(size_t i, const void *x) {
  return (Expected){2.0 * ((const float *)x)[i], 0};
}

static void twice_case(Trial *trial, size_t n) {
  if (!case_begin(trial, "n = %zu", n)) return;
  Buffer *x = case_buffer(trial, "x", INPUT, FLOAT32, n, ON_HOST);
  Buffer *y = case_buffer(trial, "y", OUTPUT, FLOAT32, n, ON_HOST);
  fill_reals(trial, x, 1, 2);
  if (!CALL(trial, "twice", buffer_argument(x), buffer_argument(y), size_argument(n))) return;
  if (expect_each(trial, y, doubled, x->before) && serial_timer_start(trial)) {
    for (size_t i = 0; i < n; i++) ((float *)y->before)[i] = 2 * ((float *)x->before)[i];
    serial_timer_stop(trial);
  }
}

static void check_twice(Trial *trial) {
  const size_t sizes[] = {0, 1, 100, 1000};
  for (size_t i = 0; i < LENGTH_OF(sizes); i++) twice_case(trial, sizes[i]);
}

static void time_twice(Trial *trial) {
  score_timing(trial, "twice", TIMED_SIZE, time_case(trial, twice_case, TIMED_SIZE),
               (Work){.flops = TIMED_SIZE});
}

const LabCheck LAB_CHECK = {.tasks = {{"twice", check_twice, NULL}}, .time = time_twice};
