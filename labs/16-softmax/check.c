// Checks a softmax on ordinary rows, on rows whose exponentials a float cannot hold, and on rows of
// zeros, for which one element left out of the sum shows at any length.
#include <float.h>
#include <math.h>

#include "common/check/check.h"

enum { COUNTED_ROWS = 16, LONG_ROW = 4096, TIMED_SIZE = 1 << 26 };
enum { MOST_ROWS = 65536, MOST_COLUMNS = 16384 };

// Rows and columns: around a warp, a block and multiples of 4, and too long for shared memory.
static const size_t SHAPES[][2] = {{0, 0},   {0, 5},    {3, 0},    {1, 1},    {2, 3},
                                   {3, 31},  {5, 32},   {3, 33},   {37, 6},   {9, 132},
                                   {3, 257}, {3, 1025}, {3, 1500}, {3, 4100}, {1, 13001}};

typedef enum { ORDINARY, ZEROS, EXTREME, LARGEST } Values;

static const char *const VALUE_NAMES[] = {"values from -4 to 4", "all zeros", "extreme values",
                                          "values near the largest float"};

// The tolerance, in roundings. Adding in any order takes one for each column. A running sum is
// rescaled at each new largest element, and random rows have few of those. An exponential turns an
// absolute error of its argument into a relative one, and even __expf keeps that below 8 roundings
// of the row's largest magnitude, above and below the fraction. Ones add up exactly.
static double row_roundoff(size_t columns, double magnitude) {
  enum { FIXED = 128, PER_RESCALING = 6, MOST_RESCALINGS = 64, PER_MAGNITUDE = 16 };
  if (magnitude == 0) return rounding_bound(FIXED);
  if (magnitude > 1e20) magnitude = 0; // make_largest leaves nothing to round
  size_t rescalings = columns < MOST_RESCALINGS ? columns : MOST_RESCALINGS;
  return rounding_bound(FIXED + columns + PER_RESCALING * rescalings +
                        (size_t)(PER_MAGNITUDE * magnitude));
}

typedef struct {
  double sum, roundoff;
} Row;

typedef struct {
  size_t columns;
  float *exponentials;
  Row *rows;
} Answer;

static Row solve_row(const float *x, float *exponentials, size_t columns) {
  float largest = -INFINITY, least = INFINITY;
  for (size_t c = 0; c < columns; c++) {
    largest = x[c] > largest ? x[c] : largest;
    least = x[c] < least ? x[c] : least;
  }
  double sum = 0;
  for (size_t c = 0; c < columns; c++) sum += exponentials[c] = (float)exp((double)x[c] - largest);
  return (Row){sum, row_roundoff(columns, fmaxf(largest, -least))};
}

// Below FLT_MIN a result may be flushed to zero.
static Expected reference(size_t index, const void *context) {
  const Answer *answer = context;
  Row row = answer->rows[index / answer->columns];
  double value = answer->exponentials[index] / row.sum;
  return (Expected){value, value * row.roundoff + 2 * FLT_MIN};
}

static void serial_softmax(const float *x, float *y, size_t rows, size_t columns) {
  for (size_t r = 0; r < rows; r++, x += columns, y += columns) {
    float largest = -INFINITY, sum = 0;
    for (size_t c = 0; c < columns; c++) largest = x[c] > largest ? x[c] : largest;
    for (size_t c = 0; c < columns; c++) sum += y[c] = expf(x[c] - largest);
    for (size_t c = 0; c < columns; c++) y[c] /= sum;
  }
}

// expf overflows above 88.8, and is 0 below -104. The rows take turns: one element that is far
// above the rest, at the end or anywhere; all far below 0; all far above.
static void make_extreme(Trial *trial, float *x, size_t rows, size_t columns) {
  enum { FAR = 150 };
  for (size_t r = 0; r < rows && columns > 0; r++, x += columns) {
    if (r % 3 == 0)
      x[r == 0 ? columns - 1 : random_bits(trial) % columns] += FAR;
    else
      for (size_t c = 0; c < columns; c++) x[c] += r % 3 == 1 ? -FAR : FAR;
  }
}

// Each element is either the largest of its row, or so far below that its exponential is 0. The
// rows take turns: both signs; all negative; all the least float there is.
static void make_largest(float *x, size_t rows, size_t columns) {
  const float pairs[][2] = {{FLT_MAX, -FLT_MAX}, {-1e35f, -3e38f}, {-FLT_MAX, -FLT_MAX}};
  for (size_t i = 0; i < rows * columns; i++) x[i] = pairs[i / columns % 3][x[i] < 0];
}

static void advise(Trial *trial, Values values) {
  if (values == ZEROS) case_advise(trial, "Does the sum take in every element of the row once?");
  if (values == EXTREME)
    case_advise(trial, "expf overflows above 88 and is 0 below -104. Subtract the largest element "
                       "of the whole row first, which may be negative.");
  if (values == LARGEST)
    case_advise(trial, "Start the maximum from -INFINITY, and subtract it before any other "
                       "arithmetic on x.");
}

static void softmax_case(Trial *trial, size_t rows, size_t columns, Values values) {
  if (!case_begin(trial, "rows = %zu, columns = %zu, %s", rows, columns, VALUE_NAMES[values]))
    return;
  Buffer *x = case_buffer(trial, "x", INPUT, FLOAT32, rows * columns, ON_DEVICE);
  Buffer *y = case_buffer(trial, "y", OUTPUT, FLOAT32, rows * columns, ON_DEVICE);
  x->columns = y->columns = columns;
  if (values != ZEROS) fill_reals(trial, x, -4, 4);
  if (values == EXTREME) make_extreme(trial, x->before, rows, columns);
  if (values == LARGEST) make_largest(x->before, rows, columns);
  if (!CALL(trial, "softmax", buffer_argument(x), buffer_argument(y), size_argument(rows),
            size_argument(columns)))
    return;

  const float *in = x->before;
  Answer answer = {columns, case_scratch(trial, y->count, sizeof(float)),
                   case_scratch(trial, rows, sizeof(Row))};
#pragma omp parallel for if (rows > 1024)
  for (size_t r = 0; r < rows; r++)
    answer.rows[r] = solve_row(in + r * columns, answer.exponentials + r * columns, columns);
  if (!expect_each(trial, y, reference, &answer)) advise(trial, values);
  expect_flops(trial, (double)y->count);
  if (serial_timer_start(trial)) {
    serial_softmax(in, answer.exponentials, rows, columns);
    serial_timer_stop(trial);
  }
}

static void check_softmax(Trial *trial) {
  for (size_t i = 0; i < LENGTH_OF(SHAPES); i++)
    for (Values values = ORDINARY; values <= EXTREME; values++)
      softmax_case(trial, SHAPES[i][0], SHAPES[i][1], values);
  softmax_case(trial, 3, 33, LARGEST);
  softmax_case(trial, 3, 1500, LARGEST);
  softmax_case(trial, 1, LONG_ROW, ZEROS);
  softmax_case(trial, 4, LONG_ROW, EXTREME);
  softmax_case(trial, COUNTED_ROWS, LONG_ROW, ORDINARY);
  case_charge(trial, "element", COUNTED_ROWS * LONG_ROW);
  trial_use_small_card(trial);
  for (Values values = ORDINARY; values <= EXTREME; values++)
    softmax_case(trial, 2, MOST_COLUMNS, values);
  softmax_case(trial, 1031, 3, ORDINARY);
}

static void check_large_softmax(Trial *trial) {
  enum { COLUMNS = 257 };
  softmax_case(trial, 259, MOST_COLUMNS - 1, ORDINARY);
  softmax_case(trial, size_that_fits(trial, MOST_ROWS, 3 * sizeof(float) * COLUMNS), COLUMNS,
               ORDINARY);
}

static void timed_case(Trial *trial, size_t n) {
  softmax_case(trial, n / LONG_ROW, LONG_ROW, ORDINARY);
}

static void time_softmax(Trial *trial) {
  size_t n = size_that_fits(trial, TIMED_SIZE, 2 * sizeof(float));
  score_timing(trial, "softmax", n, time_case(trial, timed_case, n),
               (Work){.bytes = 2.0 * sizeof(float) * (double)n});
}

const LabCheck LAB_CHECK = {.tasks = {{"softmax", check_softmax, check_large_softmax}},
                            .time = time_softmax};
