// Comparisons and selections for one lane.
#include "common/emulator/ir/floats.h"

static unsigned outcome(const Operation *operation, const uint64_t *inputs) {
  PtxType type = operation->inputs[0];
  if (type_is_float(type)) {
    double a = float_input(operation, inputs, 0), b = float_input(operation, inputs, 1);
    return a < b ? IS_LESS : a > b ? IS_GREATER : a == b ? IS_EQUAL : IS_UNORDERED;
  }
  __int128 a = integer_value(type, inputs[0]), b = integer_value(type, inputs[1]);
  return a < b ? IS_LESS : a > b ? IS_GREATER : IS_EQUAL;
}

uint64_t compare_to_predicate(const Operation *operation, const uint64_t *inputs) {
  bool holds = ((operation->variant & outcome(operation, inputs)) != 0) != operation->second_output;
  switch (operation->combiner) {
  case COMBINE_AND: return holds & inputs[2];
  case COMBINE_OR: return holds | inputs[2];
  case COMBINE_XOR: return holds ^ inputs[2];
  default: return holds;
  }
}

uint64_t compare_to_number(const Operation *operation, const uint64_t *inputs) {
  if (!compare_to_predicate(operation, inputs)) return 0;
  return type_is_float(operation->type) ? float_encode(operation->type, 1) : UINT64_MAX;
}

uint64_t select_by_predicate(const Operation *operation, const uint64_t *inputs) {
  (void)operation;
  return inputs[2] ? inputs[0] : inputs[1];
}

uint64_t select_by_sign(const Operation *operation, const uint64_t *inputs) {
  bool takes_first = type_is_float(operation->source) ? float_input(operation, inputs, 2) >= 0
                                                      : (int64_t)inputs[2] >= 0;
  return takes_first ? inputs[0] : inputs[1];
}
