#pragma once

#include "gpulab.h"

typedef struct {
  double x, y, z, vx, vy, vz, mass;
} Body;

#define SOFTENING 0.01

// Copies each body, and adds to its velocity dt times the sum, over all bodies, of
// mass * d / (|d|^2 + SOFTENING)^1.5, where d points to that body. n is from 0 to 4,096.
LAB_FUNCTION void accelerate(const Body *d_in, Body *d_out, int n, double dt);

#ifdef GPULAB_HARNESS
ENTRY(accelerate, ARRAY(Body, 0), ARRAY(Body, 1), INT(2), DOUBLE(3))
#endif
