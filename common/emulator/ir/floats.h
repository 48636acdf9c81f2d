// PTX's floating-point formats. Every one of them fits in a double, so arithmetic is done there.
#pragma once

#include <stdint.h>
#include <string.h>

#include "common/emulator/ir/operation.h"

// The only NaN that single-precision arithmetic produces.
#define CANONICAL_NAN_F32 UINT32_C(0x7FFFFFFF)

static inline float f32_of_bits(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline uint32_t bits_of_f32(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static inline double f64_of_bits(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline uint64_t bits_of_f64(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

double float_decode(PtxType type, uint64_t bits);

// Rounds as the host is set to.
uint64_t float_encode(PtxType type, double value);

// Turns a subnormal number into a zero of the same sign.
uint64_t float_flush(PtxType type, uint64_t bits);

// An operation's input, after .ftz.
double float_input(const Operation *operation, const uint64_t *inputs, int index);

// An operation's result, after rounding, .ftz, .sat, .relu and .satfinite.
uint64_t float_output(const Operation *operation, double value);

// `rounded` stands for an exact value that is `error` away. The result, if it is rounded again to
// a narrower format, gives what rounding the exact value would.
double round_to_odd(double rounded, double error);

// The hardware turns radians into revolutions with one single-precision product, rounded towards
// zero, and keeps the fraction. So the error grows with the angle, and from about 5e7 on no
// fraction is left.
double reduced_angle(double radians);
