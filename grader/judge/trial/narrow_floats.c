#include "grader/judge/trial/narrow_floats.h"

#include <math.h>

enum { SIGN = 0x8000, MAGNITUDE = 0x7fff };

static int top_exponent(int fraction_bits) { return MAGNITUDE >> fraction_bits; }

// The power of two that the smallest subnormal number is.
static int least_power(int fraction_bits) {
  return 1 - top_exponent(fraction_bits) / 2 - fraction_bits;
}

double narrow_float_value(uint16_t bits, int fraction_bits) {
  int exponent = (bits & MAGNITUDE) >> fraction_bits, one = 1 << fraction_bits;
  int fraction = bits & (one - 1);
  double size = exponent == top_exponent(fraction_bits) ? (fraction ? NAN : INFINITY)
                : exponent == 0 ? ldexp(fraction, least_power(fraction_bits))
                                : ldexp(one + fraction, least_power(fraction_bits) + exponent - 1);
  return bits & SIGN ? -size : size;
}

// The codes count up with the size, so a fraction that rounds up carries into the exponent.
uint16_t narrow_float_bits(double value, int fraction_bits) {
  if (isnan(value)) return MAGNITUDE;
  double least = least_power(fraction_bits);
  double power = fmax(logb(value) - fraction_bits, least);
  double code = (power - least) * exp2(fraction_bits) + rint(fabs(value) / exp2(power));
  double infinity = top_exponent(fraction_bits) << fraction_bits;
  return (uint16_t)((signbit(value) ? SIGN : 0) | (int)fmin(code, infinity));
}
