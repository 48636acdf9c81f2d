// Floats of 16 bits: a sign, an exponent, and `fraction_bits` of fraction.
#pragma once

#include <stdint.h>

enum { HALF_FRACTION_BITS = 10, BFLOAT_FRACTION_BITS = 7 };

double narrow_float_value(uint16_t bits, int fraction_bits);

// Rounds to the nearest, and ties to even.
uint16_t narrow_float_bits(double value, int fraction_bits);
