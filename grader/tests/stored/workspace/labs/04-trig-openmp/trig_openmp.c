// Lab 04: trigonometry on every core. README.md is the handout; `gpulab grade 4` checks your work.
#include <math.h>

#include "trig_openmp.h"

void trig_pass(float *x, size_t first, size_t n) {
  // TODO 1: Write the serial loop with sinf, cosf and tanf, and grade it.

  // TODO 2: Spread the loop over the cores with OpenMP, and grade it again.

  // TODO 3: Replace the three calls with code that the compiler can vectorise.
}
