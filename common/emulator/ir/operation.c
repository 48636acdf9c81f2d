// The table of arithmetic instructions: their types, operands and modifiers.
#include "common/emulator/ir/operation.h"

#include <fenv.h>
#include <string.h>

#include "common/base/memory.h"

#define ONLY(type) (UINT32_C(1) << (type))
#define FROM_TO(first, last) (2 * ONLY(last) - ONLY(first))

enum {
  INTEGERS = FROM_TO(TYPE_B8, TYPE_S64),
  WORDS = ONLY(TYPE_B32) | ONLY(TYPE_U32) | ONLY(TYPE_S32),
  INTEGER_PAIRS = ONLY(TYPE_U16X2) | ONLY(TYPE_S16X2),
  LOGICAL = INTEGERS | ONLY(TYPE_PRED),
  FLOAT_PAIRS = ONLY(TYPE_F16X2) | ONLY(TYPE_BF16X2),
  FLOATS = FROM_TO(TYPE_F16, TYPE_BF16X2),
  NUMBERS = INTEGERS | FLOATS,

  PRODUCT = MODIFIER_LO | MODIFIER_HI | MODIFIER_WIDE,
  ROUNDED = MODIFIER_ROUNDING | MODIFIER_FTZ | MODIFIER_SAT,
  APPROXIMATE = MODIFIER_APPROX | MODIFIER_FTZ,
  EXTREMUM = MODIFIER_FTZ | MODIFIER_NAN | MODIFIER_XORSIGN | MODIFIER_ABS,
  BOUNDED = MODIFIER_CLAMP | MODIFIER_WRAP,
  CONVERSION =
      ROUNDED | MODIFIER_INTEGER_ROUNDING | MODIFIER_RELU | MODIFIER_SATFINITE | MODIFIER_RNA,
};

// In the order of Modifier's bits.
static const char modifier_words[] =
    "ftz sat approx full lo hi wide cc relu NaN xorsign abs shiftamt clamp wrap satfinite rna";

// Each comparison's position in the list is its set of outcomes. lo, ls, hi and hs repeat the
// first ones 16 places on.
static const char comparisons[] =
    "- lt eq le gt ne ge num nan ltu equ leu gtu neu geu - - lo - ls hi - hs";

typedef struct {
  const char *name;
  uint32_t types; // that the opcode's first type may be
  // A letter for the output, then one for each input. t, m, s: the opcode's first, second and last
  // type. w: the first, doubled under .wide. u: u32. p: a predicate. c: the carry flag.
  const char *operands;
  Evaluator *evaluate;
  uint32_t modifiers;
  uint8_t flops;
  const char *variants;
} OperationFamily;

static const OperationFamily families[] = {
    {"add", INTEGERS | INTEGER_PAIRS, "ttt", integer_add, MODIFIER_SAT | MODIFIER_CC, 0, ""},
    {"addc", INTEGERS, "tttc", integer_add, MODIFIER_CC, 0, ""},
    {"sub", INTEGERS, "ttt", integer_subtract, MODIFIER_SAT | MODIFIER_CC, 0, ""},
    {"subc", INTEGERS, "tttc", integer_subtract, MODIFIER_CC, 0, ""},
    {"mul", INTEGERS, "wtt", integer_multiply, PRODUCT, 0, ""},
    {"mad", INTEGERS, "wttw", integer_multiply, PRODUCT | MODIFIER_SAT | MODIFIER_CC, 0, ""},
    {"madc", INTEGERS, "ttttc", integer_multiply, MODIFIER_LO | MODIFIER_HI | MODIFIER_CC, 0, ""},
    {"mul24", WORDS, "ttt", integer_multiply_24, MODIFIER_LO | MODIFIER_HI, 0, ""},
    {"mad24", WORDS, "tttt", integer_multiply_24, MODIFIER_LO | MODIFIER_HI | MODIFIER_SAT, 0, ""},
    {"div", INTEGERS, "ttt", integer_divide, 0, 0, ""},
    {"rem", INTEGERS, "ttt", integer_remainder, 0, 0, ""},
    {"abs", INTEGERS, "tt", integer_absolute, 0, 0, ""},
    {"neg", INTEGERS, "tt", integer_negate, 0, 0, ""},
    {"min", INTEGERS | INTEGER_PAIRS, "ttt", integer_minimum, MODIFIER_RELU, 0, ""},
    {"max", INTEGERS | INTEGER_PAIRS, "ttt", integer_maximum, MODIFIER_RELU, 0, ""},
    {"sad", INTEGERS, "tttt", integer_absolute_difference, 0, 0, ""},
    {"vabsdiff2", WORDS, "uuuu", integer_simd_difference_2, 0, 0, "- add"},
    {"vabsdiff4", WORDS, "uuuu", integer_simd_difference_4, 0, 0, "- add"},
    {"dp4a", WORDS, "uuuu", integer_dot_4, 0, 0, ""},
    {"dp2a", WORDS, "uuuu", integer_dot_2, MODIFIER_LO | MODIFIER_HI, 0, ""},

    {"mov", NUMBERS | LOGICAL, "tt", bits_move, 0, 0, ""},
    {"and", LOGICAL, "ttt", bits_and, 0, 0, ""},
    {"or", LOGICAL, "ttt", bits_or, 0, 0, ""},
    {"xor", LOGICAL, "ttt", bits_xor, 0, 0, ""},
    {"not", INTEGERS, "tt", bits_not, 0, 0, ""},
    {"not", ONLY(TYPE_PRED), "tt", bits_logical_not, 0, 0, ""},
    {"cnot", INTEGERS, "tt", bits_logical_not, 0, 0, ""},
    {"lop3", WORDS, "ttttu", bits_lookup, 0, 0, ""},
    {"shl", INTEGERS, "ttu", bits_shift_left, 0, 0, ""},
    {"shr", INTEGERS, "ttu", bits_shift_right, 0, 0, ""},
    {"shf", WORDS, "uuuu", bits_funnel_shift, BOUNDED, 0, "l r"},
    {"popc", INTEGERS, "ut", bits_population, 0, 0, ""},
    {"clz", INTEGERS, "ut", bits_leading_zeros, 0, 0, ""},
    {"bfind", INTEGERS, "ut", bits_find_highest, MODIFIER_SHIFTAMT, 0, ""},
    {"fns", WORDS, "uuuu", bits_find_nth, 0, 0, ""},
    {"brev", INTEGERS, "tt", bits_reverse, 0, 0, ""},
    {"bfe", INTEGERS, "ttuu", bits_extract, 0, 0, ""},
    {"bfi", INTEGERS, "tttuu", bits_insert, 0, 0, ""},
    {"bmsk", WORDS, "uuu", bits_mask, BOUNDED, 0, ""},
    {"szext", WORDS, "ttu", bits_extend, BOUNDED, 0, ""},
    {"prmt", WORDS, "uuuu", bits_permute, 0, 0, "- f4e b4e rc8 ecl ecr rc16"},

    {"add", FLOATS, "ttt", float_add, ROUNDED, 1, ""},
    {"sub", FLOATS, "ttt", float_subtract, ROUNDED, 1, ""},
    {"mul", FLOATS, "ttt", float_multiply, ROUNDED, 1, ""},
    {"fma", FLOATS, "tttt", float_fused_multiply_add, ROUNDED | MODIFIER_RELU, 2, ""},
    {"mad", FLOATS, "tttt", float_fused_multiply_add, ROUNDED, 2, ""},
    {"div", FLOATS, "ttt", float_divide, ROUNDED | APPROXIMATE | MODIFIER_FULL, 1, ""},
    {"abs", FLOATS, "tt", float_absolute, MODIFIER_FTZ, 0, ""},
    {"neg", FLOATS, "tt", float_negate, MODIFIER_FTZ, 0, ""},
    {"copysign", FLOATS, "ttt", float_copy_sign, 0, 0, ""},
    {"min", FLOATS, "ttt", float_minimum, EXTREMUM, 0, ""},
    {"max", FLOATS, "ttt", float_maximum, EXTREMUM, 0, ""},
    {"rcp", FLOATS, "tt", float_reciprocal, ROUNDED | APPROXIMATE, 1, ""},
    {"sqrt", FLOATS, "tt", float_square_root, ROUNDED | APPROXIMATE, 1, ""},
    {"rsqrt", FLOATS, "tt", float_reciprocal_root, APPROXIMATE, 1, ""},
    {"sin", ONLY(TYPE_F32), "tt", float_sine, APPROXIMATE, 1, ""},
    {"cos", ONLY(TYPE_F32), "tt", float_cosine, APPROXIMATE, 1, ""},
    {"lg2", FLOATS, "tt", float_logarithm, APPROXIMATE, 1, ""},
    {"ex2", FLOATS, "tt", float_exponential, APPROXIMATE, 1, ""},
    {"tanh", FLOATS, "tt", float_tanh, MODIFIER_APPROX, 1, ""},
    {"testp", FLOATS, "pt", float_test, 0, 0, "finite infinite number notanumber normal subnormal"},

    {"setp", NUMBERS, "ptt", compare_to_predicate, MODIFIER_FTZ, 0, comparisons},
    {"set", NUMBERS, "tss", compare_to_number, MODIFIER_FTZ, 0, comparisons},
    {"selp", NUMBERS, "tttp", select_by_predicate, 0, 0, ""},
    {"slct", NUMBERS, "ttts", select_by_sign, MODIFIER_FTZ, 0, ""},
    {"cvt", NUMBERS & ~FLOAT_PAIRS, "ts", convert, CONVERSION, 0, ""},
    {"cvt", FLOAT_PAIRS, "tss", convert_pair, CONVERSION, 0, ""},
};

static const OperationFamily saturating_packs[] = {
    {"cvt", ONLY(TYPE_U16) | ONLY(TYPE_S16), "umm", integer_pack_saturated, MODIFIER_SAT, 0, ""},
    {"cvt", ONLY(TYPE_U8) | ONLY(TYPE_S8), "ummu", integer_pack_saturated, MODIFIER_SAT, 0, ""},
};

static const OperationFamily *find_family(const OperationFamily *table, size_t count,
                                          const Opcode *opcode) {
  for (const OperationFamily *family = table; family < table + count; family++)
    if (*family->name == *opcode->name.start && family->types & ONLY(opcode->types[0]) &&
        opcode_is(opcode, family->name))
      return family;
  return NULL;
}

static PtxType operand_type(char letter, const Operation *operation) {
  PtxType type = operation->type;
  bool doubles = operation_has(operation, MODIFIER_WIDE) && type_bytes(type) < 8;
  switch (letter) {
  case 'w': return doubles ? type + 1 : type;
  case 'm': return operation->middle;
  case 's': return operation->source;
  case 'u': return TYPE_U32;
  case 'p':
  case 'c': return TYPE_PRED;
  default: return type;
  }
}

static void take_modifiers(Opcode *opcode, Operation *operation) {
  int position;
  while ((position = opcode_take_one_of(opcode, modifier_words)) >= 0)
    operation->modifiers |= 1u << position;
  if ((position = opcode_take_one_of(opcode, "rn rz rm rp rni rzi rmi rpi")) >= 0) {
    operation->rounding = (Rounding)(position % 4);
    operation->modifiers |= position < 4 ? MODIFIER_ROUNDING : MODIFIER_INTEGER_ROUNDING;
  }
}

bool operation_parse(Opcode *opcode, Operation *operation) {
  const OperationFamily *family =
      opcode_take(opcode, "pack")
          ? find_family(saturating_packs, COUNT_OF(saturating_packs), opcode)
          : find_family(families, COUNT_OF(families), opcode);
  if (!family) return false;
  int variant = opcode_take_one_of(opcode, family->variants);
  *operation = (Operation){.evaluate = family->evaluate,
                           .is_conversion = family->evaluate == convert,
                           .type = opcode->types[0],
                           .middle = opcode->types[1],
                           .source = opcode->types[opcode->type_count - 1],
                           .variant = (uint8_t)(variant < 0 ? 0 : variant % 16),
                           .takes_carry = strchr(family->operands, 'c')};
  operation->flops = ptx_types[operation->type].half ? 2 * family->flops : family->flops;
  take_modifiers(opcode, operation);
  operation->output = operand_type(family->operands[0], operation);
  for (const char *letter = family->operands + 1; *letter; letter++)
    operation->inputs[operation->input_count++] = operand_type(*letter, operation);
  if (family->variants == comparisons) {
    operation->combiner = (Combiner)(opcode_take_one_of(opcode, "and or xor") + 1);
    if (operation->combiner) operation->inputs[operation->input_count++] = TYPE_PRED;
  }
  bool takes_two_types =
      strchr(family->operands, 's') || opcode_is(opcode, "dp4a dp2a vabsdiff2 vabsdiff4 cvt");
  return !(operation->modifiers & ~family->modifiers) &&
         (opcode->type_count > 1) == takes_two_types && operation->source != TYPE_B128;
}

static uint64_t apply_to_scalars(const Operation *operation, const uint64_t *inputs) {
  uint64_t extended[MAX_OPERATION_INPUTS] = {0};
  for (size_t i = 0; i < operation->input_count; i++)
    extended[i] = extend_as(operation->inputs[i], inputs[i]);
  return operation->evaluate(operation, extended);
}

static uint64_t apply_to_half(const Operation *operation, const uint64_t *inputs, bool upper) {
  Operation half = *operation;
  uint64_t halves[MAX_OPERATION_INPUTS] = {0};
  half.source = ptx_types[operation->source].half;
  half.type = type_is_float(operation->type) || operation->type == operation->source ? half.source
                                                                                     : TYPE_U16;
  half.second_output = false;
  for (size_t i = 0; i < operation->input_count; i++) {
    bool is_pair = operation->inputs[i] == operation->source;
    if (is_pair) half.inputs[i] = half.source;
    halves[i] = is_pair && upper ? inputs[i] >> 16 : inputs[i];
  }
  return low_bits(apply_to_scalars(&half, halves), 16);
}

uint64_t operation_apply(const Operation *operation, const uint64_t *inputs) {
  if (!ptx_types[operation->source].half) return apply_to_scalars(operation, inputs);
  if (operation->output == TYPE_PRED)
    return apply_to_half(operation, inputs, operation->second_output);
  return apply_to_half(operation, inputs, true) << 16 | apply_to_half(operation, inputs, false);
}

void set_host_rounding(Rounding rounding) {
  static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  fesetround(modes[rounding]);
}
