// Checks y = A x on matrices of many shapes: exactly, on whole numbers, and within the rounding
// bound, on reals.
#include <math.h>

#include "common/check/check.h"
#include "spmv.h"

enum { BAND = 27, COUNTED_ROWS = 1 << 12, TIMED_ROWS = 1 << 20, FEW_ROWS = 1 << 16 };

typedef enum { RAGGED, EMPTY, ONE_FULL_ROW, BANDED, POWER_LAW, SHORT, LONG } Pattern;
typedef enum { WHOLE_NUMBERS, REALS, WIDE_REALS } Numbers;

typedef struct {
  Pattern pattern;
  size_t rows, columns; // a power law needs a power of two for `rows`
} Shape;

typedef struct {
  const int32_t *row_starts, *columns;
  const float *values, *x;
  Numbers numbers;
} Inputs;

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

// For a band and a power law, the total does not depend on `key`.
static size_t row_length(Shape shape, uint64_t key, size_t row) {
  uint64_t bits = random_bits_at(key, row);
  switch (shape.pattern) {
  case RAGGED:
    return smaller(shape.columns, bits % 4 == 0 ? 0 : 1 + bits / 4 % (bits % 7 ? 9 : 150));
  case ONE_FULL_ROW: return row == key % shape.rows ? shape.columns : bits % 64 == 0;
  case BANDED: return BAND;
  case SHORT: return bits % 5;
  case LONG: return 65 + bits % 5; // more than two rounds of a warp
  case POWER_LAW: {                // the k-th longest row has 2 * rows / k entries
    size_t rank = 1 + (row * 2654435761u + key) % shape.rows;
    return smaller(shape.columns / 4, 2 * shape.rows / rank);
  }
  default: return 0;
  }
}

// A band lies round the diagonal. Other rows have a random column in each of equal stretches.
static void fill_columns(Shape shape, uint64_t key, const int32_t *row_starts, int32_t *columns) {
#pragma omp parallel for schedule(dynamic, 256) if (shape.rows > FEW_ROWS)
  for (size_t row = 0; row < shape.rows; row++) {
    size_t start = row_starts[row], length = row_starts[row + 1] - start;
    size_t stretch = length ? shape.columns / length : 0;
    size_t band_start = smaller(row - smaller(row, BAND / 2), shape.columns - BAND);
    for (size_t k = 0; k < length; k++) {
      uint64_t offset = (random_bits_at(key, start + k) >> 32) * stretch >> 32;
      columns[start + k] =
          (int32_t)(shape.pattern == BANDED ? band_start + k : k * stretch + offset);
    }
  }
}

// Whole numbers go from -4 to 4 and are never 0: no sum of a row passes 2^24, so every order of
// adding is exact, and one dropped entry shows however long its row is.
static void fill_numbers(Trial *trial, Buffer *buffer, Numbers numbers) {
  if (numbers == REALS) {
    fill_reals(trial, buffer, -1, 2);
    return;
  }
  if (numbers == WIDE_REALS) {
    fill_wide_reals(trial, buffer, 55);
    return;
  }
  fill_integers(trial, buffer, -4, 3);
  float *values = buffer->before;
#pragma omp parallel for if (buffer->count > FEW_ROWS * BAND)
  for (size_t i = 0; i < buffer->count; i++) values[i] += values[i] >= 0 ? 1.0f : 0.0f;
}

static Expected reference(size_t row, const void *context) {
  const Inputs *in = context;
  int32_t start = in->row_starts[row], end = in->row_starts[row + 1];
  double sum = 0, magnitude = 0;
  for (int32_t k = start; k < end; k++) {
    double product = (double)in->values[k] * in->x[in->columns[k]];
    sum += product;
    magnitude += fabs(product);
  }
  // In any order, a product is rounded once and then passes through fewer additions than the row
  // has entries. One more rounding covers the reference's own.
  return (Expected){sum,
                    in->numbers == WHOLE_NUMBERS ? 0 : magnitude * rounding_bound(end - start + 1)};
}

static void serial_spmv(size_t rows, const Inputs *in, float *y) {
  for (size_t row = 0; row < rows; row++) {
    float sum = 0;
    for (int32_t k = in->row_starts[row]; k < in->row_starts[row + 1]; k++)
      sum += in->values[k] * in->x[in->columns[k]];
    y[row] = sum;
  }
}

// The length of a wrong row is often the best clue.
static void advise_on_row(Trial *trial, const Buffer *y, const Inputs *in) {
  for (size_t row = 0; row < y->count; row++) {
    Expected expected = reference(row, in);
    if (fabs(((const float *)y->after)[row] - expected.value) <= expected.tolerance) continue;
    int length = in->row_starts[row + 1] - in->row_starts[row];
    if (length == 0)
      case_advise(trial, "Row %zu is empty, and an empty row gives 0.", row);
    else
      case_advise(trial, "Row %zu has a length of %d.", row, length);
    return;
  }
}

static void spmv_case(Trial *trial, Shape shape, Numbers numbers) {
  const char *patterns[] = {"ragged rows", "no entries", "one full row", "banded",
                            "power law",   "short rows", "long rows"};
  const char *kinds[] = {"whole", "real", "zero, huge and tiny"};
  if (!case_begin(trial, "%zu x %zu, %s, %s numbers", shape.rows, shape.columns,
                  patterns[shape.pattern], kinds[numbers]))
    return;
  size_t rows = shape.rows, entries = 0;
  Buffer *row_starts = case_buffer(trial, "row_starts", INPUT, INT32, rows + 1, ON_DEVICE);
  uint64_t key = random_bits(trial);
  for (size_t row = 0; row < rows; row++) {
    entries += row_length(shape, key, row);
    ((int32_t *)row_starts->before)[row + 1] = (int32_t)entries;
  }
  Buffer *columns = case_buffer(trial, "columns", INPUT, INT32, entries, ON_DEVICE);
  Buffer *values = case_buffer(trial, "values", INPUT, FLOAT32, entries, ON_DEVICE);
  Buffer *x = case_buffer(trial, "x", INPUT, FLOAT32, shape.columns, ON_DEVICE);
  Buffer *y = case_buffer(trial, "y", OUTPUT, FLOAT32, rows, ON_DEVICE);
  Buffer *workspace = case_buffer(trial, "workspace", WORKSPACE, INT32,
                                  spmv_workspace_bytes(rows, entries) / 4, ON_DEVICE);
  fill_columns(shape, random_bits(trial), row_starts->before, columns->before);
  fill_numbers(trial, values, numbers);
  fill_numbers(trial, x, numbers);
  if (!CALL(trial, "spmv", size_argument(rows), size_argument(entries), buffer_argument(row_starts),
            buffer_argument(columns), buffer_argument(values), buffer_argument(x),
            buffer_argument(y), buffer_argument(workspace)))
    return;
  Inputs in = {row_starts->before, columns->before, values->before, x->before, numbers};
  if (!expect_each(trial, y, reference, &in)) advise_on_row(trial, y, &in);
  if (serial_timer_start(trial)) {
    serial_spmv(rows, &in, y->before);
    serial_timer_stop(trial);
  }
}

static double entry_count(Shape shape) {
  size_t entries = 0;
  for (size_t row = 0; row < shape.rows; row++) entries += row_length(shape, 0, row);
  return (double)entries;
}

static void check_spmv(Trial *trial) {
  static const Shape SHAPES[] = {{RAGGED, 0, 5},          {BANDED, 1, BAND},
                                 {EMPTY, 1, 1},           {RAGGED, 2, 3},
                                 {RAGGED, 7, 7},          {RAGGED, 31, 200},
                                 {RAGGED, 33, 5},         {EMPTY, 100, 100},
                                 {RAGGED, 256, 256},      {RAGGED, 257, 1000},
                                 {BANDED, 1024, 1024},    {RAGGED, 1025, 129},
                                 {ONE_FULL_ROW, 1, 4096}, {ONE_FULL_ROW, 3001, 20011}};
  for (size_t i = 0; i < LENGTH_OF(SHAPES); i++) {
    spmv_case(trial, SHAPES[i], WHOLE_NUMBERS);
    if (SHAPES[i].pattern == RAGGED) spmv_case(trial, SHAPES[i], REALS);
  }
  spmv_case(trial, (Shape){RAGGED, 257, 1000}, WIDE_REALS);
  Shape banded = {BANDED, COUNTED_ROWS, COUNTED_ROWS};
  spmv_case(trial, banded, REALS);
  case_charge(trial, "entry of a band", entry_count(banded));
  Shape power_law = {POWER_LAW, 2 * COUNTED_ROWS, 2 * COUNTED_ROWS};
  spmv_case(trial, power_law, WHOLE_NUMBERS);
  case_charge(trial, "entry of a power law", entry_count(power_law));
  trial_use_small_card(trial);
  spmv_case(trial, (Shape){ONE_FULL_ROW, 3, 4 * PAST_16_BITS}, WHOLE_NUMBERS);
  spmv_case(trial, power_law, WHOLE_NUMBERS);
  spmv_case(trial, (Shape){SHORT, PAST_16_BITS, PAST_16_BITS}, WHOLE_NUMBERS);
}

static void power_law_case(Trial *trial, size_t rows) {
  spmv_case(trial, (Shape){POWER_LAW, rows, rows}, WHOLE_NUMBERS);
}

static void check_large_spmv(Trial *trial) {
  enum { POWER_LAW_ROWS = 1 << 17, MOST_ROWS = (1 << 21) + 1, COLUMNS_FOR_EACH_ROW = 9 };
  power_law_case(trial, POWER_LAW_ROWS);
  spmv_case(trial, (Shape){LONG, PAST_16_BITS, POWER_LAW_ROWS}, WHOLE_NUMBERS);
  size_t rows = size_that_fits(trial, MOST_ROWS, 80);
  spmv_case(trial, (Shape){SHORT, rows, COLUMNS_FOR_EACH_ROW * rows}, WHOLE_NUMBERS);
}

// Only a power law is timed: on a band, even a thread for each row does well.
static void time_spmv(Trial *trial) {
  size_t rows = size_that_fits(trial, TIMED_ROWS, 9 * BAND);
  double entries = entry_count((Shape){POWER_LAW, rows, rows});
  // Each entry has a column and a value; each row a start, and an element of x and of y.
  score_timing(trial, "spmv", rows, time_case(trial, power_law_case, rows),
               (Work){.bytes = 8 * entries + 12 * (double)rows, .flops = 2 * entries});
}

const LabCheck LAB_CHECK = {.tasks = {{"spmv", check_spmv, check_large_spmv}}, .time = time_spmv};
