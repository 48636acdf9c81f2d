// Checks one stable pass, and the whole sort, against a serial radix sort.
#include <string.h>

#include "common/check/check.h"
#include "radix_sort.h"

// With tiles of up to 4,096 keys, the third size has more than 256 of them. The large size takes
// any table of counts past what one block scans at once.
enum { PATTERN_SIZE = 4099, COUNTED_SIZE = 50021, MANY_TILES_SIZE = 1060007, LARGE_SIZE = 7500013 };
enum { TIMED_SIZE = 1 << 24, KEY_BITS = 32 };

// Every call is many launches, so the emulator gets fewer sizes than in other labs.
static const size_t SIZES[] = {0, 1, 2, 31, 33, 257, 1025, 2048, 8193};

typedef enum { RANDOM, FEW_VALUES, FALLING, RISING, ALL_ZERO, ALL_LARGEST } Pattern;
static const char *const PATTERN_NAMES[] = {"random keys",  "few different keys",
                                            "falling keys", "rising keys",
                                            "every key 0",  "every key 2^32 - 1"};

static void fill_keys(Trial *trial, Buffer *buffer, Pattern pattern) {
  fill_bits(trial, buffer);
  uint32_t *keys = buffer->before;
  for (size_t i = 0; pattern != RANDOM && i < buffer->count; i++) {
    if (pattern == FEW_VALUES) keys[i] &= 0x81018101;
    if (pattern == FALLING)
      keys[i] = (uint32_t)((buffer->count - 1 - i) * (UINT32_MAX / buffer->count));
    if (pattern == RISING) keys[i] = (uint32_t)(i * (UINT32_MAX / buffer->count));
    if (pattern == ALL_ZERO) keys[i] = 0;
    if (pattern == ALL_LARGEST) keys[i] = UINT32_MAX;
  }
}

static uint32_t digit_of(uint32_t key, int shift) { return (key >> shift) % DIGITS; }

static void serial_pass(const uint32_t *in, uint32_t *out, size_t n, int shift) {
  size_t next_place[DIGITS + 1] = {0};
  for (size_t i = 0; i < n; i++) next_place[digit_of(in[i], shift) + 1]++;
  for (size_t digit = 1; digit < DIGITS; digit++) next_place[digit] += next_place[digit - 1];
  for (size_t i = 0; i < n; i++) out[next_place[digit_of(in[i], shift)]++] = in[i];
}

static void serial_sort(const uint32_t *in, uint32_t *out, uint32_t *spare, size_t n) {
  for (int shift = 0; shift < KEY_BITS; shift += 2 * DIGIT_BITS) {
    serial_pass(shift == 0 ? in : out, spare, n, shift);
    serial_pass(spare, out, n, shift + DIGIT_BITS);
  }
}

// Whether `got` has the expected keys, with the right digit in every place.
static bool is_only_unstable(Trial *trial, const uint32_t *got, const uint32_t *expected, size_t n,
                             int shift) {
  for (size_t i = 0; i < n; i++)
    if (digit_of(got[i], shift) != digit_of(expected[i], shift)) return false;
  uint32_t *sorted = case_scratch(trial, 3 * n, sizeof *sorted);
  serial_sort(got, sorted, sorted + 2 * n, n);
  serial_sort(expected, sorted + n, sorted + 2 * n, n);
  return memcmp(sorted, sorted + n, n * sizeof *sorted) == 0;
}

static void digit_case(Trial *trial, size_t n, Pattern pattern, int shift) {
  if (!case_begin(trial, "n = %zu, shift = %d, %s", n, shift, PATTERN_NAMES[pattern])) return;
  Buffer *in = case_buffer(trial, "in", INPUT, UINT32, n, ON_DEVICE);
  Buffer *out = case_buffer(trial, "out", OUTPUT, UINT32, n, ON_DEVICE);
  Buffer *workspace =
      case_buffer(trial, "workspace", WORKSPACE, UINT32, digit_workspace_bytes(n) / 4, ON_DEVICE);
  fill_keys(trial, in, pattern);
  if (!CALL(trial, "sort_by_digit", buffer_argument(in), buffer_argument(out), size_argument(n),
            integer_argument(shift), buffer_argument(workspace)))
    return;
  uint32_t *expected = case_scratch(trial, n, sizeof *expected);
  serial_pass(in->before, expected, n, shift);
  if (!expect_equal(trial, out, expected) &&
      is_only_unstable(trial, out->after, expected, n, shift))
    case_advise(trial, "The digits are in order, but the pass is not stable: keys with the same "
                       "digit have changed places.");
}

static void check_digit(Trial *trial) {
  for (size_t i = 0; i < LENGTH_OF(SIZES); i++)
    digit_case(trial, SIZES[i], RANDOM, (int)i * DIGIT_BITS % KEY_BITS);
  for (Pattern pattern = FEW_VALUES; pattern <= ALL_LARGEST; pattern++)
    digit_case(trial, PATTERN_SIZE, pattern, 24);
  trial_use_small_card(trial);
  digit_case(trial, 2 * PAST_16_BITS, FALLING, 16);
  digit_case(trial, 3 * PAST_16_BITS, FEW_VALUES, 8);
  digit_case(trial, MANY_TILES_SIZE, RANDOM, 8);
}

static void check_large_digit(Trial *trial) {
  digit_case(trial, size_that_fits(trial, LARGE_SIZE, 6 * sizeof(uint32_t)), FEW_VALUES, 0);
}

static void sort_case(Trial *trial, size_t n, Pattern pattern) {
  if (!case_begin(trial, "n = %zu, %s", n, PATTERN_NAMES[pattern])) return;
  Buffer *in = case_buffer(trial, "in", INPUT, UINT32, n, ON_DEVICE);
  Buffer *out = case_buffer(trial, "out", OUTPUT, UINT32, n, ON_DEVICE);
  Buffer *workspace =
      case_buffer(trial, "workspace", WORKSPACE, UINT32, sort_workspace_bytes(n) / 4, ON_DEVICE);
  fill_keys(trial, in, pattern);
  if (!CALL(trial, "sort_keys", buffer_argument(in), buffer_argument(out), size_argument(n),
            buffer_argument(workspace)))
    return;
  uint32_t *expected = case_scratch(trial, 2 * n, sizeof *expected);
  bool is_timed = serial_timer_start(trial); // the reference is the serial version
  serial_sort(in->before, expected, expected + n, n);
  if (is_timed) serial_timer_stop(trial);
  expect_equal(trial, out, expected);
}

static void random_case(Trial *trial, size_t n) { sort_case(trial, n, RANDOM); }

static void check_sort(Trial *trial) {
  const size_t sizes[] = {0, 1, 2, 1025};
  for (size_t i = 0; i < LENGTH_OF(sizes); i++) random_case(trial, sizes[i]);
  const Pattern patterns[] = {FEW_VALUES, FALLING, ALL_LARGEST};
  for (size_t i = 0; i < LENGTH_OF(patterns); i++) sort_case(trial, PATTERN_SIZE, patterns[i]);
  random_case(trial, COUNTED_SIZE);
  case_charge(trial, "key", COUNTED_SIZE);
}

static void check_large_sort(Trial *trial) {
  trial_use_small_card(trial);
  sort_case(trial, 3 * PAST_16_BITS, FEW_VALUES);
  random_case(trial, size_that_fits(trial, LARGE_SIZE, 8 * sizeof(uint32_t)));
}

static void time_sort(Trial *trial) {
  size_t n = size_that_fits(trial, TIMED_SIZE, 6 * sizeof(uint32_t));
  score_timing(trial, "sort_keys", n, time_case(trial, random_case, n),
               (Work){.bytes = 2.0 * sizeof(uint32_t) * (double)n});
}

const LabCheck LAB_CHECK = {.tasks = {{"sort_by_digit", check_digit, check_large_digit},
                                      {"sort_keys", check_sort, check_large_sort}},
                            .time = time_sort};
