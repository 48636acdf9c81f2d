#pragma once

#include "gpulab.h"

// Half of a cell's own temperature, and a quarter of each neighbour's.
__device__ float next_temperature(float left, float own, float right);

// One step of the whole rod. A cell at an end is its own neighbour there.
void step_rod(const float *d_now, float *d_next, int n);

// Both exit if they fail. The caller frees the array.
float *read_rod(const char *path, int *n);
void write_rod(const char *path, const float *rod, int n);
