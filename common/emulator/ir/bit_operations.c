// Logic, shifts and bit fields for one lane.
#include "common/emulator/ir/operation.h"

#define UNUSED __attribute__((unused))

#define NOT_FOUND UINT32_MAX

static unsigned at_most(uint64_t value, unsigned limit) {
  return value < limit ? (unsigned)value : limit;
}

static unsigned leading_zeros(uint64_t value, unsigned bits) {
  value = low_bits(value, bits);
  return value ? (unsigned)__builtin_clzll(value) - (64 - bits) : bits;
}

// A bit count or position, under .clamp or .wrap.
static unsigned bounded(const Operation *operation, uint64_t amount) {
  return operation_has(operation, MODIFIER_CLAMP) ? at_most(amount, 32) : amount % 32;
}

uint64_t bits_move(UNUSED const Operation *operation, const uint64_t *inputs) { return inputs[0]; }

uint64_t bits_and(UNUSED const Operation *operation, const uint64_t *inputs) {
  return inputs[0] & inputs[1];
}

uint64_t bits_or(UNUSED const Operation *operation, const uint64_t *inputs) {
  return inputs[0] | inputs[1];
}

uint64_t bits_xor(UNUSED const Operation *operation, const uint64_t *inputs) {
  return inputs[0] ^ inputs[1];
}

uint64_t bits_not(UNUSED const Operation *operation, const uint64_t *inputs) { return ~inputs[0]; }

uint64_t bits_logical_not(UNUSED const Operation *operation, const uint64_t *inputs) {
  return !inputs[0];
}

// lop3: the fourth input is a truth table.
uint64_t bits_lookup(UNUSED const Operation *operation, const uint64_t *inputs) {
  uint64_t a = inputs[0], b = inputs[1], c = inputs[2], result = 0;
  for (unsigned row = 0; row < 8; row++)
    if (inputs[3] >> row & 1)
      result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}

uint64_t bits_shift_left(UNUSED const Operation *operation, const uint64_t *inputs) {
  return inputs[1] < 64 ? inputs[0] << inputs[1] : 0;
}

uint64_t bits_shift_right(const Operation *operation, const uint64_t *inputs) {
  return (uint64_t)(integer_value(operation->type, inputs[0]) >> at_most(inputs[1], 64));
}

uint64_t bits_funnel_shift(const Operation *operation, const uint64_t *inputs) {
  uint64_t both = inputs[1] << 32 | inputs[0];
  unsigned amount = bounded(operation, inputs[2]);
  bool goes_right = operation->variant;
  return goes_right ? both >> amount : both << amount >> 32;
}

uint64_t bits_population(UNUSED const Operation *operation, const uint64_t *inputs) {
  return (uint64_t)__builtin_popcountll(inputs[0]);
}

uint64_t bits_leading_zeros(const Operation *operation, const uint64_t *inputs) {
  return leading_zeros(inputs[0], type_bits(operation->type));
}

// bfind: the highest bit that differs from the sign.
uint64_t bits_find_highest(const Operation *operation, const uint64_t *inputs) {
  unsigned bits = type_bits(operation->type);
  bool is_negative = integer_value(operation->type, inputs[0]) < 0;
  unsigned zeros = leading_zeros(is_negative ? ~inputs[0] : inputs[0], bits);
  if (zeros == bits) return NOT_FOUND;
  return operation_has(operation, MODIFIER_SHIFTAMT) ? zeros : bits - 1 - zeros;
}

// fns: the n-th set bit from a base, upwards for a positive n and downwards for a negative one.
uint64_t bits_find_nth(UNUSED const Operation *operation, const uint64_t *inputs) {
  uint64_t mask = inputs[0], position = inputs[1];
  int64_t remaining = (int32_t)inputs[2], direction = remaining < 0 ? -1 : 1;
  if (!remaining) return position < 32 && mask >> position & 1 ? position : NOT_FOUND;
  for (; position < 32; position += direction) {
    if (mask >> position & 1) remaining -= direction;
    if (!remaining) return position;
  }
  return NOT_FOUND;
}

uint64_t bits_reverse(const Operation *operation, const uint64_t *inputs) {
  return reversed_bits(inputs[0]) >> (64 - type_bits(operation->type));
}

uint64_t bits_extract(const Operation *operation, const uint64_t *inputs) {
  unsigned position = at_most(inputs[1] & 0xFF, 64), length = at_most(inputs[2] & 0xFF, 64);
  if (!length) return 0;
  uint64_t field = (uint64_t)(integer_value(operation->type, inputs[0]) >> position);
  return type_is_signed(operation->type) ? sign_extend(field, length) : low_bits(field, length);
}

uint64_t bits_insert(UNUSED const Operation *operation, const uint64_t *inputs) {
  unsigned position = inputs[2] & 0xFF, length = inputs[3] & 0xFF;
  if (position >= 64) return inputs[1];
  uint64_t field = low_bits(UINT64_MAX, length) << position;
  return (inputs[1] & ~field) | (inputs[0] << position & field);
}

uint64_t bits_mask(const Operation *operation, const uint64_t *inputs) {
  return low_bits(UINT64_MAX, bounded(operation, inputs[1])) << bounded(operation, inputs[0]);
}

uint64_t bits_extend(const Operation *operation, const uint64_t *inputs) {
  unsigned bits = bounded(operation, inputs[1]);
  return bits && type_is_signed(operation->type) ? sign_extend(inputs[0], bits)
                                                 : low_bits(inputs[0], bits);
}

uint64_t bits_permute(const Operation *operation, const uint64_t *inputs) {
  // Each named mode is a choice among four selectors of the general form.
  static const uint16_t mode_selectors[][4] = {
      {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
      {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
      {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232}};
  uint64_t selector =
      operation->variant ? mode_selectors[operation->variant - 1][inputs[2] & 3] : inputs[2];
  uint64_t bytes = inputs[1] << 32 | inputs[0], result = 0;
  for (unsigned i = 0; i < 4; i++, selector >>= 4) {
    uint64_t byte = bytes >> 8 * (selector & 7) & 0xFF;
    if (selector & 8) byte = byte >> 7 ? 0xFF : 0;
    result |= byte << 8 * i;
  }
  return result;
}
