// All three cells count alike.
// File: src/rule.cu
// Verdict: wrong
// Says: out.bin[0]: expected
#include "heat.h"

__device__ float next_temperature(float left, float own, float right) {
  return (left + own + right) / 3;
}
