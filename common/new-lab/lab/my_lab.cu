#include "my_lab.h"

void my_lab(const float *d_x, float *d_y, int n) {
  // TODO: write a kernel, and launch it here.
}
