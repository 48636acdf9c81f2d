// Checks the trig workload on the GPU, and finds the size at which the GPU starts to win.
#include "common/check/trig_cases.h"

enum { COUNTED_SIZE = 100003, SMALLEST_SWEPT = 16, LARGEST_SWEPT = 1 << 22 };

static void device_case(Trial *trial, size_t n) {
  trig_case(trial, "trig_pass_device", ON_DEVICE, trig_random_first(trial, n), n);
}

static void host_case(Trial *trial, size_t n) {
  trig_case(trial, "trig_pass_host", ON_HOST, trig_random_first(trial, n), n);
}

static void check_device(Trial *trial) {
  trig_cases(trial, "trig_pass_device", ON_DEVICE);
  device_case(trial, COUNTED_SIZE);
  case_charge(trial, "element", COUNTED_SIZE);
  trial_use_small_card(trial);
  device_case(trial, 3 * COUNTED_SIZE);
}

static void check_host(Trial *trial) {
  trig_cases(trial, "trig_pass_host", ON_HOST);
  trial_use_small_card(trial);
  host_case(trial, PAST_16_BITS);
}

static void check_large_device(Trial *trial) {
  trig_large_case(trial, "trig_pass_device", ON_DEVICE, 1 << 26); // all that the header allows
}

static void check_large_host(Trial *trial) {
  trig_large_case(trial, "trig_pass_host", ON_HOST, PAST_24_BITS);
}

// Keeps the smallest size from which the GPU has won at every size so far.
static void update_break_even(size_t *size, size_t n, Timing timing) {
  if (timing.seconds >= timing.serial_seconds)
    *size = 0;
  else if (*size == 0)
    *size = n;
}

static void note_break_even(Trial *trial, const char *how, size_t size) {
  if (size > 0)
    trial_note(trial, "%s, the GPU beats the serial loop from about %zu elements.", how, size);
  else
    trial_note(trial, "%s, the GPU does not beat the serial loop at %d elements.", how,
               LARGEST_SWEPT);
}

static void sweep_sizes(Trial *trial) {
  size_t wins_alone = 0, wins_with_transfers = 0;
  for (size_t n = SMALLEST_SWEPT; n <= LARGEST_SWEPT; n *= 4) {
    Timing alone = time_case(trial, device_case, n), whole = time_case(trial, host_case, n);
    if (whole.seconds == 0) return;
    record_point(trial, "serial CPU", (double)n, whole.serial_seconds * 1e6, "microseconds");
    record_point(trial, "GPU with transfers", (double)n, whole.seconds * 1e6, "microseconds");
    record_point(trial, "GPU alone", (double)n, alone.seconds * 1e6, "microseconds");
    update_break_even(&wins_alone, n, alone);
    update_break_even(&wins_with_transfers, n, whole);
  }
  note_break_even(trial, "Without transfers", wins_alone);
  note_break_even(trial, "With transfers", wins_with_transfers);
}

static void time_pass(Trial *trial) {
  size_t n = size_that_fits(trial, TRIG_FULL_COUNT, sizeof(float));
  score_timing(trial, "trig_pass_device", n, time_case(trial, device_case, n),
               (Work){.bytes = 2.0 * sizeof(float) * (double)n,
                      .flops = TRIG_FLOPS_PER_ELEMENT * (double)n});
  sweep_sizes(trial);
}

static void run_full_size(Trial *trial) {
  if (trial_is_emulated(trial)) {
    trial_note(trial, "The full size was not run: it needs a GPU.");
    return;
  }
  trig_time_full_serial(trial);
  trig_full_run(trial, "trig_pass_host", ON_HOST, "GPU, with transfers in each pass");
  trig_full_run(trial, "trig_pass_device", ON_DEVICE, "GPU, data on the device");
}

const LabCheck LAB_CHECK = {.tasks = {{"trig_pass_device", check_device, check_large_device},
                                      {"trig_pass_host", check_host, check_large_host}},
                            .time = time_pass,
                            .full = run_full_size};
