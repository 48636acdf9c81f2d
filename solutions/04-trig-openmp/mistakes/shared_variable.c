// v is declared outside the loop, so all threads share it.
// Verdict: wrong
// Says: threads =
// Says: Declare a temporary inside the region
#include <math.h>

#include "trig_openmp.h"

void trig_pass(float *x, size_t first, size_t n) {
  float v;
#pragma omp parallel for
  for (size_t i = 0; i < n; i++) {
    v = (float)(first + i);
    x[i] = x[i] + sinf(v) + cosf(v) - tanf(v);
  }
}
