// Checks the five repaired functions, each as a task of its own.
#include <math.h>
#include <string.h>

#include "common/check/check.h"

enum { RING = 128, GROUP = 128 }; // as in debugging.h
enum { WIDEST_EXPONENT = 100, LARGE_BLOCK_COUNT = (1 << 17) + 1 };

static const size_t BLOCK_COUNTS[] = {0, 1, 2, 37, 513};

// Small positive numbers come first, since a wrong result is easiest to follow on them.
typedef enum { PLAIN, WIDE } Values;
static const char *const VALUE_NAMES[] = {"", ", values negative, zero, huge and tiny"};

static void fill_values(Trial *trial, Buffer *buffer, Values values) {
  if (values == WIDE)
    fill_wide_reals(trial, buffer, WIDEST_EXPONENT);
  else
    fill_reals(trial, buffer, 1, 9);
}

typedef void SizedCase(Trial *trial, size_t size, Values values);

static void on_awkward_sizes(Trial *trial, SizedCase *run) {
  for (size_t i = 0; i < AWKWARD_SIZE_COUNT; i++) run(trial, AWKWARD_SIZES[i], PLAIN);
  run(trial, 1000, WIDE);
  run(trial, PAST_16_BITS, PLAIN);
}

static Expected reversed(size_t i, const void *context) {
  const Buffer *x = context;
  return (Expected){((const float *)x->before)[x->count - 1 - i], 0};
}

static void reverse_case(Trial *trial, size_t n, Values values) {
  if (!case_begin(trial, "n = %zu%s", n, VALUE_NAMES[values])) return;
  Buffer *x = case_buffer(trial, "x", INPUT, FLOAT32, n, ON_DEVICE);
  Buffer *y = case_buffer(trial, "y", OUTPUT, FLOAT32, n, ON_DEVICE);
  fill_values(trial, x, values);
  if (CALL(trial, "reverse", buffer_argument(x), buffer_argument(y), size_argument(n)))
    expect_each(trial, y, reversed, x);
}

static void check_reverse(Trial *trial) { on_awkward_sizes(trial, reverse_case); }

static void check_large_reverse(Trial *trial) {
  reverse_case(trial, size_that_fits(trial, PAST_24_BITS, 2 * sizeof(float)), PLAIN);
}

// Long columns hold whole numbers, whose sums are exact: a bound would hide a dropped row.
static bool is_exact(size_t rows) { return rows >= PAST_16_BITS; }

static Expected column_sum(size_t column, const void *context) {
  const Buffer *matrix = context;
  const float *elements = matrix->before;
  double sum = 0, magnitude = 0;
  size_t rows = 0;
  for (size_t i = column; i < matrix->count; i += matrix->columns, rows++) {
    sum += elements[i];
    magnitude += fabsf(elements[i]);
  }
  return (Expected){sum, is_exact(rows) ? 0 : magnitude * (double)rows * 1.01 * FLOAT_ROUNDOFF};
}

static void columns_case(Trial *trial, size_t rows, size_t columns, Values values) {
  if (!case_begin(trial, "rows = %zu, columns = %zu%s", rows, columns, VALUE_NAMES[values])) return;
  Buffer *matrix = case_buffer(trial, "matrix", INPUT, FLOAT32, rows * columns, ON_DEVICE);
  Buffer *sums = case_buffer(trial, "sums", OUTPUT, FLOAT32, columns, ON_DEVICE);
  matrix->columns = columns;
  if (is_exact(rows))
    fill_integers(trial, matrix, 1, 9);
  else
    fill_values(trial, matrix, values);
  if (CALL(trial, "sum_columns", buffer_argument(matrix), buffer_argument(sums),
           size_argument(rows), size_argument(columns)))
    expect_each(trial, sums, column_sum, matrix);
}

static void check_sum_columns(Trial *trial) {
  static const size_t SHAPES[][2] = {
      {0, 0},           {3, 0},   {1, 4},   {0, 3},     {2, 1},
      {33, 31},         {5, 256}, {300, 7}, {17, 1025}, {2, PAST_16_BITS},
      {PAST_16_BITS, 2}};
  for (size_t i = 0; i < LENGTH_OF(SHAPES); i++)
    columns_case(trial, SHAPES[i][0], SHAPES[i][1], PLAIN);
  columns_case(trial, 3, 300, WIDE);
}

static void check_large_sum_columns(Trial *trial) {
  columns_case(trial, 1, size_that_fits(trial, PAST_24_BITS, 2 * sizeof(float)), PLAIN);
}

static const uint32_t *after_steps(Trial *trial, const Buffer *cells, size_t steps) {
  uint32_t *all = case_scratch(trial, cells->count, sizeof *all), old[RING];
  memcpy(all, cells->before, cells->count * sizeof *all);
  for (uint32_t *ring = all; ring < all + cells->count; ring += RING)
    for (size_t step = 0; step < steps; step++) {
      memcpy(old, ring, sizeof old);
      for (size_t t = 0; t < RING; t++) ring[t] = old[(t + RING - 1) % RING] + old[(t + 1) % RING];
    }
  return all;
}

static void rings_case(Trial *trial, size_t rings, size_t steps, uint32_t largest) {
  if (!case_begin(trial, "rings = %zu, steps = %zu, cells up to %u", rings, steps, largest)) return;
  Buffer *cells = case_buffer(trial, "cells", IN_OUT, UINT32, rings * RING, ON_DEVICE);
  fill_integers(trial, cells, 1, largest);
  if (CALL(trial, "step_rings", buffer_argument(cells), size_argument(rings), size_argument(steps)))
    expect_equal(trial, cells, after_steps(trial, cells, steps));
}

static void check_step_rings(Trial *trial) {
  static const size_t STEPS[] = {0, 1, 2, 13};
  for (size_t i = 0; i < LENGTH_OF(BLOCK_COUNTS); i++)
    for (size_t j = 0; j < LENGTH_OF(STEPS); j++) rings_case(trial, BLOCK_COUNTS[i], STEPS[j], 99);
  rings_case(trial, 1, 1, UINT32_MAX);
  rings_case(trial, 2, 301, UINT32_MAX);
}

static void check_large_step_rings(Trial *trial) {
  rings_case(trial, 1, PAST_16_BITS, UINT32_MAX);
  rings_case(trial, size_that_fits(trial, LARGE_BLOCK_COUNT, RING * sizeof(uint32_t)), 1,
             UINT32_MAX);
}

typedef struct {
  const float *x, *least; // of each group
} Groups;

static Expected less_the_least(size_t i, const void *context) {
  const Groups *groups = context;
  double difference = (double)groups->x[i] - groups->least[i / GROUP];
  return (Expected){difference, difference * 1.01 * FLOAT_ROUNDOFF};
}

static void groups_case(Trial *trial, size_t groups, Values values) {
  if (!case_begin(trial, "groups = %zu%s", groups, VALUE_NAMES[values])) return;
  Buffer *x = case_buffer(trial, "x", INPUT, FLOAT32, groups * GROUP, ON_DEVICE);
  Buffer *y = case_buffer(trial, "y", OUTPUT, FLOAT32, groups * GROUP, ON_DEVICE);
  fill_values(trial, x, values);
  float *in = x->before, *least = case_scratch(trial, groups, sizeof *least);
  // Last and first in turn, since those are the places that a wrong tree leaves out.
  for (size_t group = 0; group < groups && group < 2; group++)
    in[group * GROUP + (group == 0 ? GROUP - 1 : 0)] /= 10;
  // One group lies far above any number that a search for the least might start from.
  for (size_t t = 0; values == WIDE && t < GROUP; t++)
    in[t] = (float)random_real(trial, 1e38, 3e38);
  for (size_t i = 0; i < x->count; i++)
    if (i % GROUP == 0 || in[i] < least[i / GROUP]) least[i / GROUP] = in[i];
  if (CALL(trial, "subtract_least", buffer_argument(x), buffer_argument(y), size_argument(groups)))
    expect_each(trial, y, less_the_least, &(Groups){in, least});
}

static void check_subtract_least(Trial *trial) {
  for (size_t i = 0; i < LENGTH_OF(BLOCK_COUNTS); i++) groups_case(trial, BLOCK_COUNTS[i], PLAIN);
  groups_case(trial, 9, WIDE);
}

static void check_large_subtract_least(Trial *trial) {
  groups_case(trial, size_that_fits(trial, LARGE_BLOCK_COUNT, 2 * GROUP * sizeof(float)), PLAIN);
}

static Expected pair_sum(size_t i, const void *context) {
  const float *x = context;
  double sum = (double)x[i] + x[i + 1];
  return (Expected){sum, fabs(sum) * 1.01 * FLOAT_ROUNDOFF};
}

static void pairs_case(Trial *trial, size_t n, Values values) {
  if (!case_begin(trial, "n = %zu%s", n, VALUE_NAMES[values])) return;
  Buffer *x = case_buffer(trial, "x", INPUT, FLOAT32, n + 1, ON_DEVICE);
  Buffer *y = case_buffer(trial, "y", OUTPUT, FLOAT32, n, ON_DEVICE);
  fill_values(trial, x, values);
  if (CALL(trial, "add_pairs", buffer_argument(x), buffer_argument(y), size_argument(n)))
    expect_each(trial, y, pair_sum, x->before);
}

static void check_add_pairs(Trial *trial) { on_awkward_sizes(trial, pairs_case); }

static void check_large_add_pairs(Trial *trial) {
  pairs_case(trial, size_that_fits(trial, PAST_24_BITS, 2 * sizeof(float)), PLAIN);
}

const LabCheck LAB_CHECK = {
    .tasks = {{"reverse", check_reverse, check_large_reverse},
              {"sum_columns", check_sum_columns, check_large_sum_columns},
              {"step_rings", check_step_rings, check_large_step_rings},
              {"subtract_least", check_subtract_least, check_large_subtract_least},
              {"add_pairs", check_add_pairs, check_large_add_pairs}}};
