// The trig workload: x[i] = x[i] + sin(v) + cos(v) - tan(v), where v is the float nearest to
// first + i. Its serial loop, and its exact values with their tolerance.
#pragma once

#include <math.h>

#include "common/check/check.h"

enum { TRIG_LARGEST_V = 1 << 26, TRIG_FULL_COUNT = 50000000, TRIG_FULL_PASSES = 20 };
enum { TRIG_LARGE_COUNT = (1 << 25) + 1 };

// A generous count of the operations of a short sine, cosine and quotient.
enum { TRIG_FLOPS_PER_ELEMENT = 32 };

static inline void trig_serial_pass(float *x, size_t first, size_t n) {
  for (size_t i = 0; i < n; i++) {
    float v = (float)(first + i);
    x[i] = x[i] + sinf(v) + cosf(v) - tanf(v);
  }
}

typedef struct {
  const float *x; // before the passes
  size_t first;
  int passes;
} TrigInputs;

static inline Expected trig_reference(size_t i, const void *context) {
  // CUDA's tanf may be off by 4 units in the last place, which is 8 roundings; each of the three
  // additions adds one. The rest is room for a home-made sine and cosine.
  enum { ROUNDINGS_PER_PASS = 16 };
  const TrigInputs *inputs = (const TrigInputs *)context;
  double v = (float)(inputs->first + i), sine = sin(v), cosine = cos(v), tangent = sine / cosine;
  double scale =
      fabs((double)inputs->x[i]) + inputs->passes * (fabs(sine) + fabs(cosine) + fabs(tangent));
  return (Expected){inputs->x[i] + inputs->passes * (sine + cosine - tangent),
                    scale * ROUNDINGS_PER_PASS * inputs->passes * FLOAT_ROUNDOFF};
}
