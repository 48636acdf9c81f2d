// Checks scans and compaction. Both are exact, so there is no tolerance.
#include <float.h>
#include <math.h>
#include <string.h>

#include "common/check/check.h"
#include "scan.h"

// Tiles of 256 need three levels at the first size, tiles of 1,024 at the second, and tiles of
// 4,096 at the third.
enum { MIDDLE_SIZE = 70001, COUNTED_SIZE = 1050011, LARGE_SIZE = 17000023, TIMED_SIZE = 1 << 26 };

// Sizes at which a tile of 2,048 or more is exactly full, or has one element.
static const size_t TILE_SIZES[] = {2048, 2049, 8192, 8193};

static void serial_scan(const uint32_t *in, uint32_t *out, size_t n) {
  uint32_t sum = 0;
  for (size_t i = 0; i < n; i++) {
    out[i] = sum;
    sum += in[i];
  }
}

static void advise_on_scan(Trial *trial, const Buffer *in, const Buffer *out) {
  const uint32_t *given = in->before, *got = out->after;
  if (got[0] == given[0])
    case_advise(trial, "The scan is exclusive: out[i] leaves in[i] out, so out[0] is 0.");
}

static void scan_values(Trial *trial, const char *entry, size_t n, uint32_t least, uint32_t most) {
  if (!case_begin(trial, "n = %zu, elements from %u to %u", n, least, most)) return;
  Buffer *in = case_buffer(trial, "in", INPUT, UINT32, n, ON_DEVICE);
  Buffer *out = case_buffer(trial, "out", OUTPUT, UINT32, n, ON_DEVICE);
  Buffer *workspace =
      case_buffer(trial, "workspace", WORKSPACE, UINT32, scan_workspace_bytes(n) / 4, ON_DEVICE);
  fill_integers(trial, in, least, most);
  if (!CALL(trial, entry, buffer_argument(in), buffer_argument(out), size_argument(n),
            buffer_argument(workspace)))
    return;
  uint32_t *expected = case_scratch(trial, n, sizeof *expected);
  serial_scan(in->before, expected, n);
  if (!expect_equal(trial, out, expected)) advise_on_scan(trial, in, out);
  if (serial_timer_start(trial)) {
    serial_scan(in->before, expected, n);
    serial_timer_stop(trial);
  }
}

// Small cases have small numbers, so that a wrong sum can be followed by hand. None is 0.
static void scan_case(Trial *trial, const char *entry, size_t n) {
  scan_values(trial, entry, n, 1, n < SMALL_LIMIT || n == MIDDLE_SIZE ? 9 : UINT32_MAX);
}

static void extreme_cases(Trial *trial, const char *entry, size_t n) {
  scan_values(trial, entry, n, 0, 0);
  scan_values(trial, entry, n, 0, 1);
  scan_values(trial, entry, n, UINT32_MAX, UINT32_MAX);
}

static void check_small(Trial *trial) {
  for (size_t i = 0; i < AWKWARD_SIZE_COUNT && AWKWARD_SIZES[i] <= SMALL_LIMIT; i++)
    scan_case(trial, "scan_small", AWKWARD_SIZES[i]);
  extreme_cases(trial, "scan_small", SMALL_LIMIT - 1);
}

static void array_case(Trial *trial, size_t n) { scan_case(trial, "scan_array", n); }

static void check_array(Trial *trial) {
  for (size_t i = 0; i < AWKWARD_SIZE_COUNT; i++) array_case(trial, AWKWARD_SIZES[i]);
  for (size_t i = 0; i < LENGTH_OF(TILE_SIZES); i++) array_case(trial, TILE_SIZES[i]);
  // One more than a tile, for any small number of elements that a thread may take.
  for (size_t each = 3; each < 16; each++) array_case(trial, 256 * each + 1);
  extreme_cases(trial, "scan_array", TILE_SIZES[3]);
  array_case(trial, MIDDLE_SIZE);
  array_case(trial, COUNTED_SIZE);
  case_charge(trial, "element", COUNTED_SIZE);
  trial_use_small_card(trial);
  array_case(trial, 4 * MIDDLE_SIZE);
}

static void check_large_array(Trial *trial) {
  array_case(trial, size_that_fits(trial, LARGE_SIZE, 4 * sizeof(uint32_t)));
}

static const float EXTREMES[] = {FLT_MAX, -FLT_MAX, FLT_MIN,   -FLT_MIN, FLT_TRUE_MIN,
                                 -0.0f,   INFINITY, -INFINITY, 1e-20f,   1e-20f};

// About `percent` of the elements are positive, and a quarter of the others are 0.
static void keep_case(Trial *trial, size_t n, int percent) {
  const char *extremes = n >= MIDDLE_SIZE ? ", some huge, tiny or -0" : "";
  if (!case_begin(trial, "n = %zu, about %d%% positive%s", n, percent, extremes)) return;
  Buffer *in = case_buffer(trial, "in", INPUT, FLOAT32, n, ON_DEVICE);
  Buffer *out = case_buffer(trial, "out", OUTPUT, FLOAT32, n, ON_DEVICE);
  Buffer *workspace =
      case_buffer(trial, "workspace", WORKSPACE, UINT32, keep_workspace_bytes(n) / 4, ON_DEVICE);
  fill_reals(trial, in, 0.1, 10);
  float *values = in->before, *expected = case_scratch(trial, n, sizeof *expected);
  for (size_t i = 0; i < n; i++)
    if (random_integer(trial, 0, 99) >= percent)
      values[i] = random_integer(trial, 0, 3) ? -values[i] : 0;
  if (n >= MIDDLE_SIZE) memcpy(values, EXTREMES, sizeof EXTREMES);
  size_t kept = 0;
  for (size_t i = 0; i < n; i++)
    if (values[i] > 0) expected[kept++] = values[i];
  if (!CALL(trial, "keep_positive", buffer_argument(in), buffer_argument(out), size_argument(n),
            buffer_argument(workspace)))
    return;
  if (case_result(trial) != (double)kept)
    case_fail(trial, "It returned %.0f, but the number of elements above 0 is %zu.",
              case_result(trial), kept);
  Buffer front = *out;
  front.count = kept;
  expect_equal(trial, &front, expected);
}

static void check_keep(Trial *trial) {
  keep_case(trial, 1, 100);
  keep_case(trial, 1, 0);
  for (size_t i = 0; i < AWKWARD_SIZE_COUNT; i++) keep_case(trial, AWKWARD_SIZES[i], 50);
  keep_case(trial, TILE_SIZES[1], 100);
  keep_case(trial, TILE_SIZES[1], 0);
  keep_case(trial, MIDDLE_SIZE, 30);
  trial_use_small_card(trial);
  keep_case(trial, 2 * MIDDLE_SIZE, 90);
}

static void check_large_keep(Trial *trial) {
  keep_case(trial, size_that_fits(trial, LARGE_SIZE, 5 * sizeof(float)), 50);
}

static void time_scan(Trial *trial) {
  size_t n = size_that_fits(trial, TIMED_SIZE, 3 * sizeof(uint32_t));
  score_timing(trial, "scan_array", n, time_case(trial, array_case, n),
               (Work){.bytes = 2.0 * sizeof(uint32_t) * (double)n});
}

const LabCheck LAB_CHECK = {.tasks = {{"scan_small", check_small, NULL},
                                      {"scan_array", check_array, check_large_array},
                                      {"keep_positive", check_keep, check_large_keep}},
                            .time = time_scan};
