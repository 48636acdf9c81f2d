// What each arithmetic instruction means, for one lane. This is the complete definition; lanes.h
// has faster versions of the common forms.
#pragma once

#include <stdint.h>

#include "common/emulator/ir/opcode.h"

enum { MAX_OPERATION_INPUTS = 4 };

typedef enum { ROUND_NEAREST, ROUND_TO_ZERO, ROUND_DOWN, ROUND_UP } Rounding;

typedef enum {
  MODIFIER_FTZ = 1 << 0,
  MODIFIER_SAT = 1 << 1,
  MODIFIER_APPROX = 1 << 2,
  MODIFIER_FULL = 1 << 3,
  MODIFIER_LO = 1 << 4,
  MODIFIER_HI = 1 << 5,
  MODIFIER_WIDE = 1 << 6,
  MODIFIER_CC = 1 << 7,
  MODIFIER_RELU = 1 << 8,
  MODIFIER_NAN = 1 << 9,
  MODIFIER_XORSIGN = 1 << 10,
  MODIFIER_ABS = 1 << 11,
  MODIFIER_SHIFTAMT = 1 << 12,
  MODIFIER_CLAMP = 1 << 13,
  MODIFIER_WRAP = 1 << 14,
  MODIFIER_SATFINITE = 1 << 15,
  MODIFIER_RNA = 1 << 16,
  MODIFIER_ROUNDING = 1 << 17,         // .rn, .rz, .rm or .rp
  MODIFIER_INTEGER_ROUNDING = 1 << 18, // .rni and so on
} Modifier;

// How two values can relate. A comparison is the set of outcomes for which it holds.
enum { IS_LESS = 1, IS_EQUAL = 2, IS_GREATER = 4, IS_UNORDERED = 8 };

typedef enum { COMBINE_NONE, COMBINE_AND, COMBINE_OR, COMBINE_XOR } Combiner;

typedef struct Operation Operation;

// Signed inputs arrive sign-extended and all others zero-extended. The host is already rounding
// as the operation asks.
typedef uint64_t Evaluator(const Operation *operation, const uint64_t *inputs);

struct Operation {
  Evaluator *evaluate;
  PtxType type, middle, source; // the first, the second and the last type in the opcode
  PtxType output, inputs[MAX_OPERATION_INPUTS];
  uint8_t input_count;
  uint8_t variant; // which of its family's choices: a comparison, a prmt mode...
  uint8_t flops;
  bool is_conversion; // of one value
  bool takes_carry;   // as its last input
  bool second_output; // compute the carry, or the q of `setp p|q`, instead
  Combiner combiner;
  Rounding rounding;
  uint32_t modifiers;
};

// Takes the words that it understands from `opcode`. False if that is no arithmetic instruction.
bool operation_parse(Opcode *opcode, Operation *operation);

// Inputs may hold undefined bits above the width of their types, and so may the result.
uint64_t operation_apply(const Operation *operation, const uint64_t *inputs);

void set_host_rounding(Rounding rounding);

static inline bool operation_has(const Operation *operation, Modifier modifier) {
  return operation->modifiers & modifier;
}

static inline uint64_t low_bits(uint64_t value, unsigned count) {
  return count < 64 ? value & ((UINT64_C(1) << count) - 1) : value;
}

static inline uint64_t sign_extend(uint64_t value, unsigned bits) {
  return (uint64_t)((int64_t)(value << (64 - bits)) >> (64 - bits));
}

static inline uint64_t extend_as(PtxType type, uint64_t value) {
  return type_is_signed(type) ? sign_extend(value, type_bits(type))
                              : low_bits(value, type_bits(type));
}

static inline uint64_t reversed_bits(uint64_t value) {
  value = __builtin_bswap64(value);
  value = (value & 0x0F0F0F0F0F0F0F0F) << 4 | (value >> 4 & 0x0F0F0F0F0F0F0F0F);
  value = (value & 0x3333333333333333) << 2 | (value >> 2 & 0x3333333333333333);
  return (value & 0x5555555555555555) << 1 | (value >> 1 & 0x5555555555555555);
}

// The number that an extended integer stands for.
static inline __int128 integer_value(PtxType type, uint64_t extended) {
  return type_is_signed(type) ? (__int128)(int64_t)extended : (__int128)extended;
}

// The value of `type` that is nearest to `value`.
uint64_t integer_saturate(PtxType type, __int128 value);

// integer_operations.c
Evaluator integer_add, integer_subtract, integer_multiply, integer_multiply_24, integer_divide,
    integer_remainder, integer_absolute, integer_negate, integer_minimum, integer_maximum,
    integer_absolute_difference, integer_simd_difference_2, integer_simd_difference_4,
    integer_dot_4, integer_dot_2, integer_pack_saturated;

// bit_operations.c
Evaluator bits_move, bits_and, bits_or, bits_xor, bits_not, bits_logical_not, bits_lookup,
    bits_shift_left, bits_shift_right, bits_funnel_shift, bits_population, bits_leading_zeros,
    bits_find_highest, bits_find_nth, bits_reverse, bits_extract, bits_insert, bits_mask,
    bits_extend, bits_permute;

// float_operations.c
Evaluator float_add, float_subtract, float_multiply, float_fused_multiply_add, float_divide,
    float_absolute, float_negate, float_copy_sign, float_minimum, float_maximum, float_reciprocal,
    float_square_root, float_reciprocal_root, float_sine, float_cosine, float_logarithm,
    float_exponential, float_tanh, float_test;

// comparisons.c
Evaluator compare_to_predicate, compare_to_number, select_by_predicate, select_by_sign;

// conversions.c
Evaluator convert, convert_pair;
