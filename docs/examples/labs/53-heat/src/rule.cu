#include "heat.h"

__device__ float next_temperature(float left, float own, float right) {
  return own; // TODO: take in the neighbours.
}
