// Operands for the differential test: every pair of edge values, then random ones of many kinds.
// Any change here needs a new recording.
#include "common/base/memory.h"
#include "common/emulator/exec/tests/forms.h"
#include "common/emulator/ir/floats.h"

enum { EDGE_COUNT = 32 };

static uint64_t next_random(uint64_t *state) {
  uint64_t bits = *state += 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

static unsigned fraction_bits(PtxType type) {
  return type == TYPE_F64 ? 52 : type == TYPE_F16 ? 10 : type == TYPE_BF16 ? 7 : 23;
}

static int64_t exponent_bias(PtxType type) {
  return (1 << (type_bits(type) - fraction_bits(type) - 2)) - 1;
}

// 2 to the `exponent`, or the nearest finite exponent field, with the given fraction.
static uint64_t make_float(PtxType type, int64_t exponent, uint64_t fraction) {
  int64_t field = exponent + exponent_bias(type), highest = 2 * exponent_bias(type);
  field = field < 0 ? 0 : field > highest ? highest : field;
  return (uint64_t)field << fraction_bits(type) | low_bits(fraction, fraction_bits(type));
}

static uint64_t float_edge(PtxType type, unsigned index) {
  uint64_t unit = UINT64_C(1) << fraction_bits(type), one = make_float(type, 0, 0);
  uint64_t infinity = make_float(type, INT32_MAX, 0) + unit;
  const uint64_t magnitudes[EDGE_COUNT / 2] = {0,
                                               1,
                                               unit - 1,
                                               unit,
                                               one - unit,
                                               one - 1,
                                               one,
                                               one + 1,
                                               one + unit / 2,
                                               one + unit + unit / 4,
                                               make_float(type, 31, 0),
                                               make_float(type, 63, 0),
                                               infinity - 1,
                                               infinity,
                                               infinity + 1,
                                               infinity + unit / 2 + 2};
  return magnitudes[index / 2] | (uint64_t)(index % 2) << (type_bits(type) - 1);
}

static uint64_t integer_edge(PtxType type, unsigned index) {
  uint64_t top = UINT64_C(1) << (type_bits(type) - 1);
  const uint64_t values[EDGE_COUNT / 2] = {
      0,      1,      2,      3,         7,          127,         128,     255,
      0x7FFF, 0x8000, 0xFFFF, 0x1000001, 0x7FFFFFFF, 0x100000000, top - 2, top - 1};
  return index % 2 ? ~values[index / 2] : values[index / 2];
}

// Exponents gather where products overflow or underflow and where integers end. Fractions often
// end in zeros, which makes ties.
static uint64_t random_float(PtxType type, uint64_t *state) {
  int64_t bias = exponent_bias(type);
  const int64_t centres[] = {0,   0,   0,    0,    8,   16,       24,        32,   62,
                             -16, -24, -126, -140, 126, bias / 2, -bias / 2, bias, -bias};
  int64_t exponent = centres[next_random(state) % COUNT_OF(centres)] - 4;
  exponent += (int64_t)(next_random(state) % 9);
  uint64_t fraction = next_random(state), choice = next_random(state);
  if (choice & 2) fraction <<= (choice >> 8) % fraction_bits(type);
  return make_float(type, exponent, fraction) | (choice & 1) << (type_bits(type) - 1);
}

static uint64_t random_integer(PtxType type, uint64_t *state) {
  uint64_t value = next_random(state), choice = next_random(state);
  if (choice & 2) value = low_bits(value, 1 + (unsigned)(choice >> 8) % type_bits(type));
  if ((choice & 12) == 0) value <<= (choice >> 32) % type_bits(type);
  return choice & 1 ? -value : value;
}

// `edge` is below EDGE_COUNT for an edge value.
static uint64_t make_value(PtxType type, unsigned edge, uint64_t *state) {
  PtxType half = ptx_types[type].half;
  if (half) {
    uint64_t upper = make_value(half, (unsigned)(next_random(state) % (3 * EDGE_COUNT)), state);
    return upper << 16 | make_value(half, edge, state);
  }
  if (type_is_float(type))
    return edge < EDGE_COUNT ? float_edge(type, edge) : random_float(type, state);
  return low_bits(edge < EDGE_COUNT ? integer_edge(type, edge) : random_integer(type, state),
                  type_bits(type));
}

static uint64_t make_input(const Form *form, size_t position, unsigned test, uint64_t *state) {
  unsigned pairs =
      form->input_count > 1 && !form->is_approximate ? EDGE_COUNT * EDGE_COUNT : EDGE_COUNT;
  unsigned edge =
      (unsigned)(next_random(state) % (test < pairs ? 2 * EDGE_COUNT : 16 * EDGE_COUNT));
  if (test < pairs && position == 0) edge = test % EDGE_COUNT;
  if (test < pairs && position == 1 && !form->is_approximate) edge = test / EDGE_COUNT;
  uint64_t chance = next_random(state);
  switch (form->signature[1 + position]) {
  case 'p': return chance & 1;
  case 'l': return chance % 32;
  case 'k':
    return test / FORM_BLOCK_THREADS % 3 == 2 ? chance % 3 * (test / 16 % 3)
                                              : test / FORM_BLOCK_THREADS % 3;
  case 'n': return chance % 8 ? (chance >> 8) % 70 : make_value(TYPE_U32, edge % EDGE_COUNT, state);
  default: return make_value(form->inputs[position], edge, state);
  }
}

void form_make_inputs(const Form *form, uint64_t inputs[FORM_CASES][FORM_INPUTS]) {
  uint64_t state = 0;
  for (const char *at = form->name; *at; at++) state = state * 31 + (uint64_t)*at;
  PtxType type = form->inputs[2];
  bool can_cancel = form->input_count == 3 && form->inputs[0] == type && type_is_float(type) &&
                    !ptx_types[type].half;
  for (unsigned test = 0; test < FORM_CASES; test++) {
    uint64_t *row = inputs[test];
    for (size_t i = 0; i < FORM_INPUTS; i++)
      row[i] = i < form->input_count ? make_input(form, i, test, &state) : 0;
    // An addend that cancels the rounded product leaves only what a fused operation keeps.
    if (!can_cancel || test % 5) continue;
    double product = float_decode(type, row[0]) * float_decode(type, row[1]);
    if (product == product) row[2] = float_encode(type, -product);
  }
}
