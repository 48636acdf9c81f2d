// Lab 04: what the grader calls. The grader uses its own copy of this file.
#pragma once

#include "gpulab.h"

// One pass: x[i] = x[i] + sin(v) + cos(v) - tan(v) for every i below n, where v is
// (float)(first + i). first and n are from 0 up, first + n is at most 2^26, and x holds any floats.
LAB_FUNCTION void trig_pass(float *x, size_t first, size_t n);

#ifdef GPULAB_HARNESS
ENTRY(trig_pass, POINTER(0), SIZE(1), SIZE(2))
#endif
