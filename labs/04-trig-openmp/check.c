// Checks the trig workload on the CPU, with several numbers of threads.
#include "common/check/trig_cases.h"

enum {
  CONTENDED_SIZE = 500009,
  TIMED_SIZE = 1 << 23,
  SMALLEST_SWEPT = 16,
  LARGEST_SWEPT = 1 << 20
};

static void random_case(Trial *trial, size_t n) {
  trig_case(trial, "trig_pass", ON_HOST, trig_random_first(trial, n), n);
}

static void check_pass(Trial *trial) {
  // With more threads than cores, they interrupt each other even on one core.
  const int thread_counts[] = {1, 2, 3, 8};
  for (size_t i = 0; i < LENGTH_OF(thread_counts); i++) {
    trial_use_threads(trial, thread_counts[i]);
    trig_cases(trial, "trig_pass", ON_HOST);
  }
  for (int round = 0; round < 3; round++) random_case(trial, CONTENDED_SIZE);
}

static void check_large_pass(Trial *trial) {
  trig_large_case(trial, "trig_pass", ON_HOST, TRIG_LARGE_COUNT);
}

static void time_pass(Trial *trial) {
  size_t n = size_that_fits(trial, TIMED_SIZE, sizeof(float));
  score_timing(trial, "trig_pass", n, time_case(trial, random_case, n),
               (Work){.flops = TRIG_FLOPS_PER_ELEMENT * (double)n});
  for (size_t size = SMALLEST_SWEPT; size <= LARGEST_SWEPT; size *= 16) {
    Timing timing = time_case(trial, random_case, size);
    record_point(trial, "serial CPU", (double)size, timing.serial_seconds * 1e6, "microseconds");
    record_point(trial, "OpenMP", (double)size, timing.seconds * 1e6, "microseconds");
  }
}

static void run_full_size(Trial *trial) {
  trig_time_full_serial(trial);
  trig_full_run(trial, "trig_pass", ON_HOST, "OpenMP");
}

const LabCheck LAB_CHECK = {.tasks = {{"trig_pass", check_pass, check_large_pass}},
                            .time = time_pass,
                            .full = run_full_size};
