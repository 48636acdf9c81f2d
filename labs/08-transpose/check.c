// Checks a transpose. It does no arithmetic, so every element must be exact.
#include <float.h>
#include <math.h>
#include <string.h>

#include "common/check/check.h"

enum { COUNTED_ROWS = 256, COUNTED_COLUMNS = 384, TIMED_COLUMNS = 8192, TIMED_SIZE = 1 << 26 };
enum { LONGEST_SIDE = 32768, LARGE_SIDE = 4099 };

// Square and not, thin both ways, and on either side of the usual tiles and of multiples of 4.
static const size_t SHAPES[][2] = {{0, 0},    {0, 5},   {5, 0},    {1, 1},    {2, 3},
                                   {3, 2},    {1, 70},  {70, 1},   {31, 33},  {32, 32},
                                   {33, 31},  {32, 96}, {3, 1025}, {1025, 3}, {100, 37},
                                   {37, 100}, {65, 65}, {128, 64}, {68, 132}, {129, 255}};

// These are left out of the smallest cases, which are meant to be read.
static const float EXTREMES[] = {0, FLT_MAX, -FLT_MAX, FLT_MIN, FLT_TRUE_MIN, INFINITY, -INFINITY};
enum { FEW_ELEMENTS = 2000 };

// In strips, which keep the strided side in the cache.
static void reference(const float *in, float *out, size_t rows, size_t columns) {
  enum { STRIP = 16 };
#pragma omp parallel for if (rows > 1024 && columns > 1024)
  for (size_t left = 0; left < columns; left += STRIP)
    for (size_t top = 0; top < rows; top += STRIP)
      for (size_t c = left; c < left + STRIP && c < columns; c++)
        for (size_t r = top; r < top + STRIP && r < rows; r++)
          out[c * rows + r] = in[r * columns + c];
}

static void serial_transpose(const float *in, float *out, size_t rows, size_t columns) {
  for (size_t r = 0; r < rows; r++)
    for (size_t c = 0; c < columns; c++) out[c * rows + r] = in[r * columns + c];
}

static void transpose_case(Trial *trial, size_t rows, size_t columns) {
  if (!case_begin(trial, "rows = %zu, columns = %zu", rows, columns)) return;
  Buffer *in = case_buffer(trial, "in", INPUT, FLOAT32, rows * columns, ON_DEVICE);
  Buffer *out = case_buffer(trial, "out", OUTPUT, FLOAT32, rows * columns, ON_DEVICE);
  in->columns = columns;
  out->columns = rows;
  fill_reals(trial, in, -9, 9);
  if (in->count > FEW_ELEMENTS)
    memcpy((float *)in->before + in->count / 2, EXTREMES, sizeof EXTREMES);
  if (!CALL(trial, "transpose", buffer_argument(in), buffer_argument(out), size_argument(rows),
            size_argument(columns)))
    return;
  float *expected = case_scratch(trial, out->count, sizeof *expected);
  reference(in->before, expected, rows, columns);
  if (!expect_equal(trial, out, expected) && rows != columns)
    case_advise(trial, "A row of in has %zu elements, and a row of out has %zu.", columns, rows);
  if (serial_timer_start(trial)) {
    serial_transpose(in->before, expected, rows, columns);
    serial_timer_stop(trial);
  }
}

static void check_transpose(Trial *trial) {
  for (size_t i = 0; i < LENGTH_OF(SHAPES); i++) transpose_case(trial, SHAPES[i][0], SHAPES[i][1]);
  transpose_case(trial, COUNTED_ROWS, COUNTED_COLUMNS);
  case_charge(trial, "element", COUNTED_ROWS * COUNTED_COLUMNS);
  trial_use_small_card(trial);
  transpose_case(trial, 3, LONGEST_SIDE);
  transpose_case(trial, LONGEST_SIDE, 3);
  transpose_case(trial, 515, 517);
}

static void check_large_transpose(Trial *trial) {
  transpose_case(trial, 33, LONGEST_SIDE - 1);
  transpose_case(trial, LONGEST_SIDE - 1, 33);
  size_t columns = LARGE_SIDE + 2;
  transpose_case(trial, size_that_fits(trial, LARGE_SIDE, 3 * sizeof(float) * columns), columns);
}

static void timed_case(Trial *trial, size_t n) {
  transpose_case(trial, n / TIMED_COLUMNS, TIMED_COLUMNS);
}

static void time_transpose(Trial *trial) {
  size_t n = size_that_fits(trial, TIMED_SIZE, 2 * sizeof(float));
  score_timing(trial, "transpose", n, time_case(trial, timed_case, n),
               (Work){.bytes = 2.0 * sizeof(float) * (double)n});
}

const LabCheck LAB_CHECK = {.tasks = {{"transpose", check_transpose, check_large_transpose}},
                            .time = time_transpose};
