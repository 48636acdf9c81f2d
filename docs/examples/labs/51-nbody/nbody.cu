#include "nbody.h"

void accelerate(const Body *d_in, Body *d_out, int n, double dt) {
  // TODO: give each body a thread.
}
