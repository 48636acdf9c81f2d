// Checks the results everywhere; and, from what the emulator sees, the limits on device memory and
// on launches, and whether copies and kernels could run at the same time.
#include <math.h>

#include "common/check/check.h"

enum {
  WIDE_SIZE = 999,
  TIMED_SIZE = 1 << 25,
  COMPARED_SIZE = 1 << 20,
  SMALL_VARIABLES_BYTES = 1024
};

typedef struct {
  size_t n, workspace_floats, launch_limit;
} Job;

// The bound also holds for 3 x^2 - 2 x^3, with one rounding to spare.
static Expected reference(size_t i, const void *context) {
  double x = ((const float *)context)[i];
  return (Expected){x * x * (3 - 2 * x), x * x * (3 + 2 * fabs(x)) * 4.01 * FLOAT_ROUNDOFF};
}

static void serial_curve(const float *x, float *y, size_t n) {
  for (size_t i = 0; i < n; i++) y[i] = x[i] * x[i] * (3 - 2 * x[i]);
}

// The curve leaves 0, 0.5 and 1 as they are. Away from those, a skipped element always shows.
static void fill_input(Trial *trial, Buffer *x) {
  if (x->count == WIDE_SIZE)
    fill_wide_reals(trial, x, 40);
  else
    fill_reals(trial, x, 0.55, 0.95);
}

static const char *values_at(size_t n) {
  return n == WIDE_SIZE ? ", x negative, zero, huge and tiny" : "";
}

static void require_limits_kept(Trial *trial, Job job) {
  const Activity *seen = case_activity(trial);
  if (!seen) return;
  size_t most_written = seen->most_bytes_written_by_a_launch / sizeof(float);
  if (seen->own_device_bytes > SMALL_VARIABLES_BYTES)
    case_fail(trial,
              "You took %zu bytes of device memory besides the workspace, which is all that "
              "you may use.",
              (size_t)seen->own_device_bytes);
  else if (most_written > job.launch_limit)
    case_fail(trial,
              "One launch wrote %zu floats, but launch_limit is %zu. On a card that drives a "
              "display, the watchdog ends a launch that runs too long.",
              most_written, job.launch_limit);
  else if (job.n > job.workspace_floats && (seen->bytes_to_device < job.n * sizeof(float) ||
                                            seen->bytes_to_host < job.n * sizeof(float)))
    case_fail(trial,
              "Not all of the data was copied to the device and back. A kernel can reach "
              "pinned memory directly, but this lab is about copying it through the workspace.");
  else if (seen->left_download_unfinished)
    case_fail(trial, "You returned while a copy to h_y could still be under way. Wait for every "
                     "stream first: cudaStreamDestroy does not.");
}

static void chunks_case(Trial *trial, Job job) {
  if (!case_begin(trial, "n = %zu, workspace_floats = %zu, launch_limit = %zu%s", job.n,
                  job.workspace_floats, job.launch_limit, values_at(job.n)))
    return;
  Buffer *x = case_buffer(trial, "x", INPUT, FLOAT32, job.n, ON_PINNED_HOST);
  Buffer *y = case_buffer(trial, "y", OUTPUT, FLOAT32, job.n, ON_PINNED_HOST);
  Buffer *workspace =
      case_buffer(trial, "workspace", WORKSPACE, FLOAT32, job.workspace_floats, ON_DEVICE);
  fill_input(trial, x);
  if (!CALL(trial, "curve_in_chunks", buffer_argument(x), buffer_argument(y), size_argument(job.n),
            buffer_argument(workspace), size_argument(job.workspace_floats),
            size_argument(job.launch_limit)) ||
      !expect_each(trial, y, reference, x->before) || !expect_flops(trial, (double)job.n))
    return;
  require_limits_kept(trial, job);
  if (serial_timer_start(trial)) {
    serial_curve(x->before, y->before, job.n);
    serial_timer_stop(trial);
  }
}

// With full overlap, the whole call takes little longer than its uploads alone.
static void charge_budgets(Trial *trial, Job job) {
  const Activity *seen = case_activity(trial);
  if (!seen) return;
  double workspaces = (double)job.n / (double)job.workspace_floats;
  case_charge_figure(trial, "overlap", seen->modelled_seconds / seen->upload_seconds);
  case_charge_figure(trial, "copies", (double)seen->copies / workspaces);
  case_charge_figure(trial, "pinned", (double)seen->pageable_bytes / (double)job.n);
}

static void check_chunks(Trial *trial) {
  static const Job JOBS[] = {{0, 1000, 1000},         {1, 1000, 1000},     {257, 4096, 4096},
                             {WIDE_SIZE, 1000, 1000}, {1001, 1000, 1000},  {4096, 4096, 4096},
                             {10007, 1003, 1000},     {24576, 6144, 6144}, {50021, 30011, 1009},
                             {70001, 9001, 100000}};
  for (size_t i = 0; i < LENGTH_OF(JOBS); i++) chunks_case(trial, JOBS[i]);
  const Job counted = {500009, 49152, 49152};
  chunks_case(trial, counted);
  charge_budgets(trial, counted);
  trial_use_small_card(trial);
  chunks_case(trial, (Job){4 * PAST_16_BITS, 1000003, 2 * PAST_16_BITS});
}

static void check_large_chunks(Trial *trial) {
  size_t n = size_that_fits(trial, PAST_24_BITS, 3 * sizeof(float));
  chunks_case(trial, (Job){n, n / 2 + 3, n});
}

static void managed_case(Trial *trial, size_t n) {
  if (!case_begin(trial, "n = %zu%s", n, values_at(n))) return;
  Buffer *x = case_buffer(trial, "x", INPUT, FLOAT32, n, ON_HOST);
  Buffer *y = case_buffer(trial, "y", OUTPUT, FLOAT32, n, ON_HOST);
  fill_input(trial, x);
  if (!CALL(trial, "curve_managed", buffer_argument(x), buffer_argument(y), size_argument(n)) ||
      !expect_each(trial, y, reference, x->before) || !expect_flops(trial, (double)n))
    return;
  const Activity *seen = case_activity(trial);
  if (seen && n > SMALL_VARIABLES_BYTES && seen->managed_bytes == 0)
    case_fail(trial, "No unified memory was used. Allocate it with cudaMallocManaged.");
}

static void check_managed(Trial *trial) {
  const size_t sizes[] = {0, 1, 257, WIDE_SIZE, 1024, 10007, 70001};
  for (size_t i = 0; i < LENGTH_OF(sizes); i++) managed_case(trial, sizes[i]);
  trial_use_small_card(trial);
  managed_case(trial, 2 * PAST_16_BITS);
}

// A real card gets little unified memory: too much can hang a machine.
static void check_large_managed(Trial *trial) {
  if (trial_is_emulated(trial))
    managed_case(trial, size_that_fits(trial, PAST_24_BITS, 3 * sizeof(float)));
}

static void timed_case(Trial *trial, size_t n) { chunks_case(trial, (Job){n, n / 4, n / 8}); }

// Unified memory is timed only for comparison, and on little data.
static void compare_with_managed(Trial *trial) {
  double chunks = time_case(trial, timed_case, COMPARED_SIZE).seconds;
  double managed = time_case(trial, managed_case, COMPARED_SIZE).seconds;
  if (managed > 0)
    trial_note(trial,
               "On 4 MiB, curve_in_chunks took %.2f ms. curve_managed took %.2f ms, with its "
               "allocation and its copies on the host.",
               chunks * 1e3, managed * 1e3);
}

static void time_streams(Trial *trial) {
  size_t n = size_that_fits(trial, TIMED_SIZE, 3 * sizeof(float));
  score_timing(trial, "curve_in_chunks", n, time_case(trial, timed_case, n),
               (Work){.transfer_bytes = 2.0 * sizeof(float) * (double)n});
  compare_with_managed(trial);
}

const LabCheck LAB_CHECK = {.tasks = {{"curve_in_chunks", check_chunks, check_large_chunks},
                                      {"curve_managed", check_managed, check_large_managed}},
                            .time = time_streams};
