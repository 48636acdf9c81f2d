// Integer arithmetic for one lane.
#include "common/emulator/ir/operation.h"

static __int128 input(const Operation *operation, const uint64_t *inputs, int index) {
  return integer_value(operation->inputs[index], inputs[index]);
}

uint64_t integer_saturate(PtxType type, __int128 value) {
  unsigned magnitude_bits = type_bits(type) - type_is_signed(type);
  __int128 highest = ((__int128)1 << magnitude_bits) - 1;
  __int128 lowest = type_is_signed(type) ? -highest - 1 : 0;
  return (uint64_t)(value < lowest ? lowest : value > highest ? highest : value);
}

static uint64_t carry_in(const Operation *operation, const uint64_t *inputs) {
  return operation->takes_carry ? inputs[operation->input_count - 1] : 0;
}

static uint64_t add_with_carry(const Operation *operation, uint64_t a, uint64_t b, uint64_t carry) {
  PtxType type = operation->output;
  if (operation_has(operation, MODIFIER_SAT))
    return integer_saturate(type, integer_value(type, extend_as(type, a)) + integer_value(type, b));
  unsigned bits = type_bits(type);
  unsigned __int128 sum = (unsigned __int128)low_bits(a, bits) + low_bits(b, bits) + carry;
  return (uint64_t)(operation->second_output ? sum >> bits : sum);
}

uint64_t integer_add(const Operation *operation, const uint64_t *inputs) {
  return add_with_carry(operation, inputs[0], inputs[1], carry_in(operation, inputs));
}

// The hardware adds the complement, so its flag is set when there was no borrow. That shows when
// a program mixes additions and subtractions in one chain.
uint64_t integer_subtract(const Operation *operation, const uint64_t *inputs) {
  if (operation_has(operation, MODIFIER_SAT))
    return integer_saturate(operation->type,
                            input(operation, inputs, 0) - input(operation, inputs, 1));
  return add_with_carry(operation, inputs[0], ~inputs[1], operation->takes_carry ? inputs[2] : 1);
}

// Also mad and madc: for mul the third input is zero.
uint64_t integer_multiply(const Operation *operation, const uint64_t *inputs) {
  unsigned __int128 product = (unsigned __int128)input(operation, inputs, 0) *
                              (unsigned __int128)input(operation, inputs, 1);
  if (operation_has(operation, MODIFIER_HI)) product >>= type_bits(operation->type);
  return add_with_carry(operation, (uint64_t)product, inputs[2], carry_in(operation, inputs));
}

static uint64_t field_of(PtxType type, uint64_t value, unsigned first_bit, unsigned bits) {
  value >>= first_bit;
  return type_is_signed(type) ? sign_extend(value, bits) : low_bits(value, bits);
}

uint64_t integer_multiply_24(const Operation *operation, const uint64_t *inputs) {
  PtxType type = operation->type;
  uint64_t product = field_of(type, inputs[0], 0, 24) * field_of(type, inputs[1], 0, 24);
  if (operation_has(operation, MODIFIER_HI)) product >>= 16;
  return add_with_carry(operation, product, inputs[2], 0);
}

// PTX leaves division by zero to the machine, which answers with all ones.
uint64_t integer_divide(const Operation *operation, const uint64_t *inputs) {
  if (!inputs[1]) return UINT64_MAX;
  if (!type_is_signed(operation->type)) return inputs[0] / inputs[1];
  if (inputs[1] == UINT64_MAX) return -inputs[0];
  return (uint64_t)((int64_t)inputs[0] / (int64_t)inputs[1]);
}

uint64_t integer_remainder(const Operation *operation, const uint64_t *inputs) {
  if (!inputs[1]) return UINT64_MAX;
  return inputs[0] - integer_divide(operation, inputs) * inputs[1];
}

uint64_t integer_absolute(const Operation *operation, const uint64_t *inputs) {
  return input(operation, inputs, 0) < 0 ? -inputs[0] : inputs[0];
}

uint64_t integer_negate(const Operation *operation, const uint64_t *inputs) {
  (void)operation;
  return -inputs[0];
}

static uint64_t rectified(const Operation *operation, __int128 value) {
  return operation_has(operation, MODIFIER_RELU) && value < 0 ? 0 : (uint64_t)value;
}

uint64_t integer_minimum(const Operation *operation, const uint64_t *inputs) {
  __int128 a = input(operation, inputs, 0), b = input(operation, inputs, 1);
  return rectified(operation, a < b ? a : b);
}

uint64_t integer_maximum(const Operation *operation, const uint64_t *inputs) {
  __int128 a = input(operation, inputs, 0), b = input(operation, inputs, 1);
  return rectified(operation, a > b ? a : b);
}

uint64_t integer_absolute_difference(const Operation *operation, const uint64_t *inputs) {
  __int128 difference = input(operation, inputs, 0) - input(operation, inputs, 1);
  return (uint64_t)(difference < 0 ? -difference : difference) + inputs[2];
}

// The differences of the inputs' fields, side by side or, with .add, summed onto the third input.
static uint64_t simd_difference(const Operation *operation, const uint64_t *inputs, unsigned bits) {
  uint64_t packed = 0, sum = inputs[2];
  for (unsigned first = 0; first < 32; first += bits) {
    int64_t difference = (int64_t)(field_of(operation->middle, inputs[0], first, bits) -
                                   field_of(operation->source, inputs[1], first, bits));
    uint64_t magnitude = (uint64_t)(difference < 0 ? -difference : difference);
    packed |= low_bits(magnitude, bits) << first;
    sum += magnitude;
  }
  return operation->variant ? sum : packed;
}

uint64_t integer_simd_difference_2(const Operation *operation, const uint64_t *inputs) {
  return simd_difference(operation, inputs, 16);
}

uint64_t integer_simd_difference_4(const Operation *operation, const uint64_t *inputs) {
  return simd_difference(operation, inputs, 8);
}

uint64_t integer_dot_4(const Operation *operation, const uint64_t *inputs) {
  uint64_t sum = inputs[2];
  for (unsigned i = 0; i < 4; i++)
    sum += field_of(operation->type, inputs[0], 8 * i, 8) *
           field_of(operation->source, inputs[1], 8 * i, 8);
  return sum;
}

uint64_t integer_dot_2(const Operation *operation, const uint64_t *inputs) {
  uint64_t sum = inputs[2];
  unsigned first_byte = operation_has(operation, MODIFIER_HI) ? 2 : 0;
  for (unsigned i = 0; i < 2; i++)
    sum += field_of(operation->type, inputs[0], 16 * i, 16) *
           field_of(operation->source, inputs[1], 8 * (first_byte + i), 8);
  return sum;
}

uint64_t integer_pack_saturated(const Operation *operation, const uint64_t *inputs) {
  unsigned bits = type_bits(operation->type);
  uint64_t packed = inputs[2];
  for (int i = 0; i < 2; i++)
    packed = packed << bits |
             low_bits(integer_saturate(operation->type, input(operation, inputs, i)), bits);
  return packed;
}
