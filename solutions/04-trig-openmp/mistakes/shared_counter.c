// Every thread adds to one counter. No result depends on it, so only the race checker can tell.
// Verdict: unsafe
// Says: :15: error: race
#include <math.h>

#include "trig_openmp.h"

size_t elements_done;

void trig_pass(float *x, size_t first, size_t n) {
#pragma omp parallel for
  for (size_t i = 0; i < n; i++) {
    float v = (float)(first + i);
    x[i] = x[i] + sinf(v) + cosf(v) - tanf(v);
    elements_done++;
  }
}
