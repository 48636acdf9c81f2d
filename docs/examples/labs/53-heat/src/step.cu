#include "heat.h"

void step_rod(const float *d_now, float *d_next, int n) {
  // TODO: launch a kernel that calls next_temperature for each cell.
}
