// Floating-point arithmetic for one lane.
//
// A double has more than twice the digits of the narrower formats, so a sum, product, quotient or
// root that is rounded first to a double and then to one of them is still rounded correctly.
#include <math.h>

#include "common/emulator/ir/floats.h"

typedef enum {
  TEST_FINITE,
  TEST_INFINITE,
  TEST_NUMBER,
  TEST_NAN,
  TEST_NORMAL,
  TEST_SUBNORMAL
} Test;

static double first(const Operation *operation, const uint64_t *inputs) {
  return float_input(operation, inputs, 0);
}

static double second(const Operation *operation, const uint64_t *inputs) {
  return float_input(operation, inputs, 1);
}

uint64_t float_add(const Operation *operation, const uint64_t *inputs) {
  return float_output(operation, first(operation, inputs) + second(operation, inputs));
}

uint64_t float_subtract(const Operation *operation, const uint64_t *inputs) {
  return float_output(operation, first(operation, inputs) - second(operation, inputs));
}

uint64_t float_multiply(const Operation *operation, const uint64_t *inputs) {
  return float_output(operation, first(operation, inputs) * second(operation, inputs));
}

uint64_t float_fused_multiply_add(const Operation *operation, const uint64_t *inputs) {
  double a = first(operation, inputs), b = second(operation, inputs);
  double c = float_input(operation, inputs, 2);
  // Rounding twice in the same direction does no harm; twice to the nearest does.
  if (operation->type == TYPE_F64 || operation->rounding != ROUND_NEAREST)
    return float_output(operation, fma(a, b, c));
  double product = a * b, sum = product + c, part_from_c = sum - product;
  double error = (product - (sum - part_from_c)) + (c - part_from_c);
  return float_output(operation, round_to_odd(sum, error));
}

uint64_t float_divide(const Operation *operation, const uint64_t *inputs) {
  double a = first(operation, inputs), b = second(operation, inputs);
  // div.approx multiplies by a reciprocal, which is zero once it would be subnormal.
  if (operation_has(operation, MODIFIER_APPROX) && fabs(b) > 0x1p126)
    return float_output(operation, a * copysign(0, b));
  return float_output(operation, a / b);
}

uint64_t float_absolute(const Operation *operation, const uint64_t *inputs) {
  return float_output(operation, fabs(first(operation, inputs)));
}

uint64_t float_negate(const Operation *operation, const uint64_t *inputs) {
  return float_output(operation, -first(operation, inputs));
}

uint64_t float_copy_sign(const Operation *operation, const uint64_t *inputs) {
  uint64_t sign = UINT64_C(1) << (type_bits(operation->type) - 1);
  return (inputs[0] & sign) | (inputs[1] & ~sign);
}

static uint64_t extremum(const Operation *operation, const uint64_t *inputs, bool wants_lower) {
  double a = first(operation, inputs), b = second(operation, inputs), result;
  bool signs_differ = !signbit(a) != !signbit(b);
  if (operation_has(operation, MODIFIER_ABS)) a = fabs(a), b = fabs(b);
  if (isnan(a) || isnan(b))
    result = operation_has(operation, MODIFIER_NAN) ? NAN : isnan(a) ? b : a;
  else
    result = (a < b || (a == b && signbit(a))) == wants_lower ? a : b;
  if (operation_has(operation, MODIFIER_XORSIGN) && signs_differ) result = -result;
  return float_output(operation, result);
}

uint64_t float_minimum(const Operation *operation, const uint64_t *inputs) {
  return extremum(operation, inputs, true);
}

uint64_t float_maximum(const Operation *operation, const uint64_t *inputs) {
  return extremum(operation, inputs, false);
}

// The .approx.ftz.f64 forms read and write only the upper word. The maths library refines them.
static uint64_t apply_seed(const Operation *operation, const uint64_t *inputs,
                           double (*function)(double)) {
  const uint32_t coarse = MODIFIER_APPROX | MODIFIER_FTZ;
  bool is_coarse = operation->type == TYPE_F64 && (operation->modifiers & coarse) == coarse;
  uint64_t kept = is_coarse ? ~(uint64_t)UINT32_MAX : UINT64_MAX, input = inputs[0] & kept;
  return float_output(operation, function(first(operation, &input))) & kept;
}

static double reciprocal(double x) { return 1 / x; }
static double reciprocal_root(double x) { return 1 / sqrt(x); }

uint64_t float_reciprocal(const Operation *operation, const uint64_t *inputs) {
  return apply_seed(operation, inputs, reciprocal);
}

uint64_t float_reciprocal_root(const Operation *operation, const uint64_t *inputs) {
  return apply_seed(operation, inputs, reciprocal_root);
}

uint64_t float_square_root(const Operation *operation, const uint64_t *inputs) {
  return float_output(operation, sqrt(first(operation, inputs)));
}

double reduced_angle(double radians) {
  const uint64_t lost_bits = (UINT64_C(1) << 29) - 1;
  double revolutions = f64_of_bits(bits_of_f64(radians * (float)(0.5 / M_PI)) & ~lost_bits);
  return 2 * M_PI * copysign(revolutions - trunc(revolutions), revolutions);
}

uint64_t float_sine(const Operation *operation, const uint64_t *inputs) {
  return float_output(operation, sin(reduced_angle(first(operation, inputs))));
}

uint64_t float_cosine(const Operation *operation, const uint64_t *inputs) {
  return float_output(operation, cos(reduced_angle(first(operation, inputs))));
}

uint64_t float_logarithm(const Operation *operation, const uint64_t *inputs) {
  return float_output(operation, log2(first(operation, inputs)));
}

uint64_t float_exponential(const Operation *operation, const uint64_t *inputs) {
  return float_output(operation, exp2(first(operation, inputs)));
}

uint64_t float_tanh(const Operation *operation, const uint64_t *inputs) {
  return float_output(operation, tanh(first(operation, inputs)));
}

uint64_t float_test(const Operation *operation, const uint64_t *inputs) {
  double value = first(operation, inputs);
  bool is_subnormal = float_flush(operation->type, inputs[0]) != inputs[0];
  switch ((Test)operation->variant) {
  case TEST_FINITE: return isfinite(value) != 0;
  case TEST_INFINITE: return isinf(value) != 0;
  case TEST_NUMBER: return !isnan(value);
  case TEST_NAN: return isnan(value) != 0;
  case TEST_NORMAL: return isfinite(value) && !is_subnormal;
  default: return is_subnormal;
  }
}
