// Checks a sum in three ways: exactly, on whole numbers; within the rounding bound, on reals; and
// on an array that one long chain of additions gets wrong.
#include "common/check/trig_cases.h"

enum { LOPSIDED_SIZE = PAST_16_BITS, COUNTED_SIZE = 400009, TIMED_SIZE = 1 << 27 };
enum { MANY_TILES_SIZE = 1100009, LARGE_SIZE = (1 << 26) + 1 }; // past 65,535 blocks of 1,024

// The handout's rule. Up to 1,025 elements it allows every order there is.
static size_t longest_chain(size_t n) {
  size_t allowed = n / 32 + 1024;
  return n < allowed ? n : allowed;
}

static Expected given(size_t index, const void *context) {
  (void)index;
  return *(const Expected *)context;
}

static Expected exact_sum(const float *x, size_t n) {
  double sum = 0, magnitude = 0;
#pragma omp parallel for reduction(+ : sum, magnitude) if (n > COUNTED_SIZE)
  for (size_t i = 0; i < n; i++) {
    sum += x[i];
    magnitude += fabsf(x[i]);
  }
  return (Expected){sum, magnitude * rounding_bound(longest_chain(n))};
}

static float serial_sum(const float *x, size_t n) {
  float sum = 0;
  for (size_t i = 0; i < n; i++) sum += x[i];
  return sum;
}

// Returns the student's sum, or NULL if the case failed.
static const float *sum_and_judge(Trial *trial, const Buffer *x, bool is_exact) {
  Buffer *sum = case_buffer(trial, "sum", OUTPUT, FLOAT32, 1, ON_DEVICE);
  if (!CALL(trial, "sum_array", buffer_argument(x), size_argument(x->count), buffer_argument(sum)))
    return NULL;
  Expected expected = exact_sum(x->before, x->count);
  if (is_exact) expected.tolerance = 0;
  return expect_each(trial, sum, given, &expected) ? sum->after : NULL;
}

// Small whole numbers of either sign. Every partial sum stays far below 2^24, so any order of
// adding is exact. None is 0, so that one dropped element shows at any size.
static void whole_numbers_case(Trial *trial, size_t n) {
  if (!case_begin(trial, "n = %zu, whole numbers", n)) return;
  Buffer *x = case_buffer(trial, "x", INPUT, FLOAT32, n, ON_DEVICE);
  float *values = x->before;
  uint64_t key = random_bits(trial);
#pragma omp parallel for if (n > COUNTED_SIZE)
  for (size_t i = 0; i < n; i++) {
    int choice = (int)(random_bits_at(key, i) % 16) - 8;
    values[i] = (float)(choice + (choice >= 0));
  }
  if (sum_and_judge(trial, x, true) && serial_timer_start(trial)) {
    values[0] = serial_sum(values, n);
    serial_timer_stop(trial);
  }
}

static void reals_case(Trial *trial, size_t n, double low, double high) {
  if (!case_begin(trial, "n = %zu, real numbers from %g to %g", n, low, high)) return;
  Buffer *x = case_buffer(trial, "x", INPUT, FLOAT32, n, ON_DEVICE);
  fill_reals(trial, x, low, high);
  sum_and_judge(trial, x, false);
}

static void unkind_cases(Trial *trial) {
  enum { SIZE = 4099 };
  const double ranges[][2] = {{-3, -1}, {1e30, 3e30}, {-3e-30, 1e-30}, {0.1, 0.1}, {0, 0}};
  for (size_t i = 0; i < LENGTH_OF(ranges); i++)
    reals_case(trial, SIZE, ranges[i][0], ranges[i][1]);
  if (!case_begin(trial, "n = %d, zeros among other numbers", SIZE)) return;
  Buffer *x = case_buffer(trial, "x", INPUT, FLOAT32, SIZE, ON_DEVICE);
  fill_integers(trial, x, 0, 3);
  sum_and_judge(trial, x, true);
}

// A float of 2^24 does not change when less than 1 is added, so one accumulator loses all the
// elements that it meets after the large one, whichever end it starts from.
static void lopsided_case(Trial *trial) {
  if (!case_begin(trial, "n = %d, one large number among small ones", LOPSIDED_SIZE)) return;
  Buffer *x = case_buffer(trial, "x", INPUT, FLOAT32, LOPSIDED_SIZE, ON_DEVICE);
  fill_reals(trial, x, 0.5, 0.9);
  ((float *)x->before)[random_integer(trial, LOPSIDED_SIZE / 3, LOPSIDED_SIZE / 2)] = 0x1p24f;
  if (!sum_and_judge(trial, x, false))
    case_advise(trial,
                "One float accumulator loses small numbers once it is large. Add in a tree.");
}

static void check_sum(Trial *trial) {
  for (size_t i = 0; i < AWKWARD_SIZE_COUNT; i++) {
    whole_numbers_case(trial, AWKWARD_SIZES[i]);
    reals_case(trial, AWKWARD_SIZES[i], -1, 3);
  }
  unkind_cases(trial);
  lopsided_case(trial);
  whole_numbers_case(trial, COUNTED_SIZE);
  case_charge(trial, "element", COUNTED_SIZE);
  trial_use_small_card(trial);
  whole_numbers_case(trial, MANY_TILES_SIZE);
}

static void check_large_sum(Trial *trial) {
  whole_numbers_case(trial, size_that_fits(trial, LARGE_SIZE, sizeof(float)));
}

static void time_sum(Trial *trial) {
  size_t n = size_that_fits(trial, TIMED_SIZE, sizeof(float));
  score_timing(trial, "sum_array", n, time_case(trial, whole_numbers_case, n),
               (Work){.bytes = (double)(n * sizeof(float)), .flops = (double)n});
}

// What twenty passes of the serial loop leave, with each element's three calls made only once.
static void fill_as_after_all_passes(float *x) {
#pragma omp parallel for
  for (size_t i = 0; i < TRIG_FULL_COUNT; i++) {
    float v = (float)(i + 1), sine = sinf(v), cosine = cosf(v), tangent = tanf(v);
    for (int pass = 0; pass < TRIG_FULL_PASSES; pass++) x[i] = x[i] + sine + cosine - tangent;
  }
}

static void run_full_size(Trial *trial) {
  if (!trial_is_emulated(trial)) whole_numbers_case(trial, COUNTED_SIZE); // to warm up
  if (!case_begin(trial, "the trig workload's array")) return;
  Buffer *x = case_buffer(trial, "x", INPUT, FLOAT32, TRIG_FULL_COUNT, ON_DEVICE);
  fill_as_after_all_passes(x->before);
  trig_note_sums(trial, "The trig workload's array", x->before, x->count);
  if (trial_is_emulated(trial)) {
    trial_note(trial, "Your sum was not run at the full size: that needs a GPU.");
    return;
  }
  const float *sum = sum_and_judge(trial, x, false);
  if (!sum) return;
  trial_note(trial, "Your sum of it is %.8e.", *sum);
  record_full_run(trial, "GPU, summing the array once", case_seconds(trial));
}

const LabCheck LAB_CHECK = {
    .tasks = {{"sum_array", check_sum, check_large_sum}}, .time = time_sum, .full = run_full_size};
