// cvt for one lane.
#include <math.h>

#include "common/emulator/ir/floats.h"

static uint64_t integer_to_float(const Operation *operation, __int128 value) {
  double rounded = (double)value;
  if (operation->type != TYPE_F64)
    rounded = round_to_odd(rounded, (double)(value - (__int128)rounded));
  return float_output(operation, value ? rounded : 0);
}

static uint64_t float_to_integer(const Operation *operation, double value) {
  PtxType type = operation->type;
  if (isnan(value)) {
    bool gives_zero = operation->source != TYPE_F64 && type_bytes(type) < 8;
    return gives_zero ? 0 : extend_as(type, UINT64_C(1) << (type_bits(type) - 1));
  }
  return integer_saturate(type, (__int128)fmax(-0x1p65, fmin(nearbyint(value), 0x1p65)));
}

static uint64_t float_to_float(const Operation *operation, double value) {
  if (operation_has(operation, MODIFIER_INTEGER_ROUNDING)) value = nearbyint(value);
  return float_output(operation, value);
}

// The hardware rounds to tf32 with ties away from zero by adding half a place to the bits.
static uint64_t round_away_to_tf32(const Operation *operation, uint32_t bits) {
  const uint32_t last_place = 1 << 13;
  if (isfinite(f32_of_bits(bits))) bits += last_place / 2;
  bits &= -last_place;
  return operation_has(operation, MODIFIER_SATFINITE) && !isfinite(f32_of_bits(bits))
             ? bits - last_place
             : bits;
}

// A narrow integer result fills its register, extended according to its own type.
uint64_t convert(const Operation *operation, const uint64_t *inputs) {
  PtxType to = operation->type, from = operation->source;
  if (operation_has(operation, MODIFIER_RNA))
    return round_away_to_tf32(operation, (uint32_t)inputs[0]);
  if (type_is_float(from)) {
    double value = float_input(operation, inputs, 0);
    return type_is_float(to) ? float_to_float(operation, value)
                             : float_to_integer(operation, value);
  }
  __int128 value = integer_value(from, inputs[0]);
  if (type_is_float(to)) return integer_to_float(operation, value);
  return operation_has(operation, MODIFIER_SAT) ? integer_saturate(to, value)
                                                : extend_as(to, inputs[0]);
}

uint64_t convert_pair(const Operation *operation, const uint64_t *inputs) {
  Operation half = *operation;
  if (ptx_types[operation->type].half) half.type = ptx_types[operation->type].half;
  return convert(&half, inputs) << 16 | convert(&half, inputs + 1);
}
