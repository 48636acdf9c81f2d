// Checks a histogram of bytes, on data that is spread evenly and on data that crowds into one bin.
#include "common/check/check.h"
#include "histogram.h"

// At the counted size, even a grid that fills the largest card twice over merges few enough bins.
enum { CROWDED_SIZE = 70001, COUNTED_SIZE = 2100011, TIMED_SIZE = 1 << 28, SKEW = 90 };
enum { LARGE_SIZE = (1 << 27) + 3 }; // one bin then passes 2^24, where a float stops counting

static void serial_histogram(const uint8_t *bytes, size_t n, uint32_t *counts) {
  for (size_t i = 0; i < n; i++) counts[bytes[i]]++;
}

static void parallel_histogram(const uint8_t *bytes, size_t n, uint32_t *counts) {
#pragma omp parallel for reduction(+ : counts[:BINS]) if (n > COUNTED_SIZE)
  for (size_t i = 0; i < n; i++) counts[bytes[i]]++;
}

// Gives about `percent` of the bytes one value.
static void crowd(Trial *trial, Buffer *buffer, unsigned percent, uint8_t common) {
  uint8_t *bytes = buffer->before;
  uint8_t *dice = case_scratch(trial, buffer->count, 1);
  fill_bits(trial, &(Buffer){.type = UINT8, .count = buffer->count, .before = dice});
  size_t n = buffer->count;
#pragma omp parallel for simd if (n > COUNTED_SIZE)
  for (size_t i = 0; i < n; i++) bytes[i] = dice[i] * 100u < percent * BINS ? common : bytes[i];
}

static void advise_on_total(Trial *trial, const Buffer *counts, size_t n) {
  uint64_t total = 0;
  for (size_t bin = 0; bin < BINS; bin++) total += ((const uint32_t *)counts->after)[bin];
  if (total >= n) return;
  case_advise(trial, "The counts add up to only %zu of %zu.", (size_t)total, n);
  if ((n - total) % (1 << 16) == 0)
    case_advise(trial, "A multiple of 65,536 is missing: has a counter of 16 bits wrapped round?");
}

static void histogram_case(Trial *trial, size_t n, unsigned percent, uint8_t common) {
  if (!(percent ? case_begin(trial, "n = %zu, %u%% of the bytes alike: %d", n, percent, common)
                : case_begin(trial, "n = %zu", n)))
    return;
  Buffer *bytes = case_buffer(trial, "bytes", INPUT, UINT8, n, ON_DEVICE);
  Buffer *counts = case_buffer(trial, "counts", OUTPUT, UINT32, BINS, ON_DEVICE);
  fill_bits(trial, bytes);
  if (percent) crowd(trial, bytes, percent, common);
  if (!CALL(trial, "histogram", buffer_argument(bytes), size_argument(n), buffer_argument(counts)))
    return;
  uint32_t expected[BINS] = {0};
  parallel_histogram(bytes->before, n, expected);
  if (!expect_equal(trial, counts, expected)) advise_on_total(trial, counts, n);
  if (serial_timer_start(trial)) {
    serial_histogram(bytes->before, n, counts->before);
    serial_timer_stop(trial);
  }
}

static void uniform_case(Trial *trial, size_t n) { histogram_case(trial, n, 0, 0); }

static void skewed_case(Trial *trial, size_t n) {
  histogram_case(trial, n, SKEW, (uint8_t)random_bits(trial));
}

static void check_histogram(Trial *trial) {
  for (size_t i = 0; i < AWKWARD_SIZE_COUNT; i++) uniform_case(trial, AWKWARD_SIZES[i]);
  skewed_case(trial, CROWDED_SIZE);
  histogram_case(trial, CROWDED_SIZE, 100, 0); // too many for a counter of 16 bits
  histogram_case(trial, CROWDED_SIZE, 100, BINS - 1);
  uniform_case(trial, COUNTED_SIZE);
  case_charge(trial, "byte", COUNTED_SIZE);
  trial_use_small_card(trial);
  skewed_case(trial, COUNTED_SIZE);
}

// On the small card, each block's and each thread's own counts grow as they would on gigabytes.
static void check_large_histogram(Trial *trial) {
  trial_use_small_card(trial);
  skewed_case(trial, size_that_fits(trial, LARGE_SIZE, 2));
}

static void time_histogram(Trial *trial) {
  size_t n = size_that_fits(trial, TIMED_SIZE, 2);
  Work work = {.bytes = (double)n};
  score_timing(trial, "uniform bytes", n, time_case(trial, uniform_case, n), work);
  score_timing(trial, "skewed bytes", n, time_case(trial, skewed_case, n), work);
}

const LabCheck LAB_CHECK = {.tasks = {{"histogram", check_histogram, check_large_histogram}},
                            .time = time_histogram};
