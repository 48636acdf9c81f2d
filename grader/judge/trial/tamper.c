#include "grader/judge/trial/tamper.h"

#include <math.h>

#include "grader/judge/trial/elements.h"

const char *tamper_name(Tamper tamper) {
  static const char *const NAMES[TAMPER_COUNT] = {"unchanged", "all zeros", "all NaN",
                                                  "a copy of the input", "half precision"};
  return NAMES[tamper];
}

static double to_half_precision(double value) {
  enum { SIGNIFICANT_BITS = 11 };
  int exponent;
  double fraction = frexp(value, &exponent);
  return ldexp(rint(ldexp(fraction, SIGNIFICANT_BITS)), exponent - SIGNIFICANT_BITS);
}

static const Buffer *first_input(const Buffer *buffers, size_t count, ElementType type) {
  for (size_t i = 0; i < count; i++)
    if (!starts_poisoned(&buffers[i]) && buffers[i].type == type) return &buffers[i];
  return NULL;
}

static double spoil(Tamper tamper, const Buffer *output, const Buffer *input, size_t index) {
  double value = value_at(output, output->after, index);
  bool can_round = is_real(value_type(output, index));
  if (tamper == TAMPER_ZEROS) return 0;
  if (tamper == TAMPER_NAN && can_round) return NAN;
  if (tamper == TAMPER_HALF && can_round) return to_half_precision(value);
  if (tamper == TAMPER_COPY && input && index < value_count(input))
    return value_at(input, input->before, index);
  return value;
}

bool tamper_with_outputs(Tamper tamper, const Buffer *buffers, size_t count) {
  bool has_changed = false;
  for (size_t i = 0; i < count && tamper != TAMPER_NONE; i++) {
    const Buffer *output = &buffers[i], *input = first_input(buffers, count, output->type);
    if (output->role != OUTPUT && output->role != IN_OUT) continue;
    for (size_t j = 0; j < value_count(output); j++) {
      double value = value_at(output, output->after, j);
      double spoiled = spoil(tamper, output, input, j);
      if (spoiled == value || isnan(value)) continue;
      set_value(output, (void *)output->after, j, spoiled);
      has_changed = true;
    }
  }
  return has_changed;
}
