// Checks a product in three ways: exactly, on whole numbers; within the rounding bound, on reals;
// and at the timed size with a random vector, which takes n^2 steps rather than n^3.
#include <math.h>

#include "common/check/check.h"

typedef struct {
  size_t m, n, k;
} Shape;

// Each side in turn is empty, thin, long, and on either side of the usual tiles.
static const Shape SHAPES[] = {
    {0, 0, 0},    {0, 3, 2},    {3, 0, 2},     {1, 1, 1},     {2, 3, 0},     {2, 2, 2},
    {2, 3, 4},    {4, 3, 2},    {1, 270, 3},   {270, 1, 3},   {3, 2, 131},   {32, 32, 32},
    {31, 33, 35}, {65, 63, 17}, {132, 68, 12}, {128, 128, 5}, {128, 128, 24}};
static const Shape COUNTED_SHAPE = {256, 256, 64};

// Each side in turn is longer than a block has threads, and then at its limit.
static const Shape LONG_SHAPES[] = {{2, 3, 1031}, {1031, 2, 3}, {3, 1031, 2}};
static const Shape LARGE_SHAPES[] = {{32768, 3, 2}, {2, 32768, 3}, {3, 2, 32768}, {515, 517, 259}};
enum { LARGE_SIDE = 5801 };

enum { TIMED_SIDE = 2048, SMALL_MOST = 9 };

// Half precision and TF32 hold only 11 bits, and 2048 * 4095 * 2 is still below 2^24.
enum { TIMED_A_MOST = 4095, TIMED_B_MOST = 2 };

typedef struct {
  Shape shape;
  Buffer *a, *b, *c;
  double roundoff; // over the sum of the products' magnitudes
} Product;

static bool begin_product(Trial *trial, Shape shape, const char *values, Product *product) {
  size_t m = shape.m, n = shape.n, k = shape.k;
  if (!case_begin(trial, "m = %zu, n = %zu, k = %zu, %s", m, n, k, values)) return false;
  *product = (Product){.shape = shape};
  product->a = case_buffer(trial, "a", INPUT, FLOAT32, m * k, ON_DEVICE);
  product->b = case_buffer(trial, "b", INPUT, FLOAT32, k * n, ON_DEVICE);
  product->c = case_buffer(trial, "c", OUTPUT, FLOAT32, m * n, ON_DEVICE);
  product->a->columns = k;
  product->b->columns = product->c->columns = n;
  return true;
}

static bool call_matmul(Trial *trial, const Product *product) {
  Shape shape = product->shape;
  return CALL(trial, "matmul", buffer_argument(product->a), buffer_argument(product->b),
              buffer_argument(product->c), size_argument(shape.m), size_argument(shape.n),
              size_argument(shape.k));
}

static double multiply_adds(Shape shape) { return (double)(shape.m * shape.n * shape.k); }

// Of either sign. None is 0, so that one dropped product always shows.
static void fill_whole_numbers(Trial *trial, Buffer *buffer, int most) {
  fill_integers(trial, buffer, -most, most - 1);
  float *values = buffer->before;
  for (size_t i = 0; i < buffer->count; i++) values[i] += (float)(values[i] >= 0);
}

static Expected dot_product(size_t index, const void *context) {
  const Product *product = context;
  const float *a = product->a->before, *b = product->b->before;
  size_t n = product->shape.n, k = product->shape.k, row = index / n, column = index % n;
  double sum = 0, magnitude = 0;
  for (size_t i = 0; i < k; i++) {
    double term = (double)a[row * k + i] * b[i * n + column];
    sum += term;
    magnitude += fabs(term);
  }
  return (Expected){sum, magnitude * product->roundoff};
}

static void whole_numbers_case(Trial *trial, Shape shape) {
  Product product;
  if (!begin_product(trial, shape, "whole numbers", &product)) return;
  fill_whole_numbers(trial, product.a, SMALL_MOST);
  fill_whole_numbers(trial, product.b, SMALL_MOST);
  if (call_matmul(trial, &product)) expect_each(trial, product.c, dot_product, &product);
}

static void reals_case(Trial *trial, Shape shape) {
  Product product;
  if (!begin_product(trial, shape, "real numbers", &product)) return;
  fill_reals(trial, product.a, -1, 1);
  fill_reals(trial, product.b, -1, 1);
  // In any order, a product is rounded once and then by at most k additions.
  product.roundoff = rounding_bound(shape.k + 1);
  if (call_matmul(trial, &product) && expect_each(trial, product.c, dot_product, &product))
    expect_flops(trial, multiply_adds(shape));
}

static void scaled_case(Trial *trial, const char *values, double a_most, double b_most) {
  Product product;
  if (!begin_product(trial, (Shape){5, 7, 33}, values, &product)) return;
  fill_reals(trial, product.a, -a_most, a_most);
  fill_reals(trial, product.b, -b_most, b_most);
  float *a = product.a->before, *b = product.b->before;
  a[0] = a[40] = b[0] = b[40] = 0;
  product.roundoff = rounding_bound(product.shape.k + 1);
  if (call_matmul(trial, &product)) expect_each(trial, product.c, dot_product, &product);
}

static void check_matmul(Trial *trial) {
  enum { MOST_FOR_BOTH = 1 << 15 }; // multiply-adds; reals alone show a dropped product too
  for (size_t i = 0; i < LENGTH_OF(SHAPES); i++) {
    if (multiply_adds(SHAPES[i]) <= MOST_FOR_BOTH) whole_numbers_case(trial, SHAPES[i]);
    reals_case(trial, SHAPES[i]);
  }
  scaled_case(trial, "huge numbers", 1e17, 1e17);
  scaled_case(trial, "tiny numbers", 1e-13, 1e-13);
  scaled_case(trial, "huge times tiny numbers", 1e30, 1e-30);
  reals_case(trial, COUNTED_SHAPE);
  case_charge(trial, "thousand multiply-adds", multiply_adds(COUNTED_SHAPE) / 1000);
  for (size_t i = 0; i < LENGTH_OF(LONG_SHAPES); i++) whole_numbers_case(trial, LONG_SHAPES[i]);
}

static void check_large_matmul(Trial *trial) {
  for (size_t i = 0; i < LENGTH_OF(LARGE_SHAPES); i++) whole_numbers_case(trial, LARGE_SHAPES[i]);
  size_t m = size_that_fits(trial, LARGE_SIDE, sizeof(float) * LARGE_SIDE);
  whole_numbers_case(trial, (Shape){m, LARGE_SIDE + 2, 2});
}

static bool are_whole_numbers(const float *values, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!(fabsf(values[i]) <= 0x1p24f) || values[i] != (float)(int32_t)values[i]) return false;
  return true;
}

// Modulo 2^64, and so without rounding.
static uint64_t row_times_vector(const float *row, const uint64_t *vector, size_t count) {
  uint64_t sum = 0;
  for (size_t i = 0; i < count; i++) sum += (uint64_t)(int64_t)row[i] * vector[i];
  return sum;
}

static void fail_at_row(Trial *trial, const Product *product, size_t row) {
  const float *c = product->c->after;
  size_t n = product->shape.n, i = row * n;
  while (i + 1 < (row + 1) * n && c[i] == dot_product(i, product).value) i++;
  case_fail(trial, "The first wrong element is c[%zu][%zu]: expected %.9g, got %.9g.", row, i % n,
            dot_product(i, product).value, c[i]);
}

// Freivalds' check: if C is A B, then C v is A (B v). A wrong row of whole numbers below 2^24 gets
// past a random v with a chance of at most 2^-39.
static void expect_product_of_whole_numbers(Trial *trial, const Product *product) {
  size_t m = product->shape.m, n = product->shape.n, k = product->shape.k;
  const float *a = product->a->before, *b = product->b->before, *c = product->c->after;
  uint64_t *v = case_scratch(trial, n, sizeof *v), *b_v = case_scratch(trial, k, sizeof *b_v);
  for (size_t i = 0; i < n; i++) v[i] = random_bits(trial);
  for (size_t row = 0; row < k; row++) b_v[row] = row_times_vector(b + row * n, v, n);
  for (size_t row = 0; row < m; row++) {
    if (are_whole_numbers(c + row * n, n) &&
        row_times_vector(c + row * n, v, n) == row_times_vector(a + row * k, b_v, k))
      continue;
    fail_at_row(trial, product, row);
    return;
  }
}

// The loops are in the order that suits a CPU: the innermost runs along rows. C starts as zeros.
static void serial_matmul(const float *a, const float *b, float *c, Shape shape) {
  for (size_t row = 0; row < shape.m; row++)
    for (size_t i = 0; i < shape.k; i++) {
      float factor = a[row * shape.k + i];
#pragma omp simd
      for (size_t column = 0; column < shape.n; column++)
        c[row * shape.n + column] += factor * b[i * shape.n + column];
    }
}

static void timed_case(Trial *trial, size_t side) {
  Product product;
  if (!begin_product(trial, (Shape){side, side, side}, "whole numbers", &product)) return;
  fill_whole_numbers(trial, product.a, TIMED_A_MOST);
  fill_whole_numbers(trial, product.b, TIMED_B_MOST);
  if (!call_matmul(trial, &product)) return;
  expect_product_of_whole_numbers(trial, &product);
  if (serial_timer_start(trial)) {
    float *c = case_scratch(trial, side * side, sizeof *c);
    serial_matmul(product.a->before, product.b->before, c, product.shape);
    serial_timer_stop(trial);
  }
}

static void time_matmul(Trial *trial) {
  size_t side = size_that_fits(trial, TIMED_SIDE, 3 * sizeof(float) * TIMED_SIDE);
  double elements = (double)(side * side);
  score_timing(trial, "matmul", side, time_case(trial, timed_case, side),
               (Work){.bytes = 3 * sizeof(float) * elements, .flops = 2 * elements * (double)side});
}

const LabCheck LAB_CHECK = {.tasks = {{"matmul", check_matmul, check_large_matmul}},
                            .time = time_matmul};
