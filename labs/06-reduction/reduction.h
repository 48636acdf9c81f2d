// Lab 06: what the grader calls. The grader uses its own copy of this file.
#pragma once

#include "gpulab.h"

// Sets *d_sum to the sum of the n floats of d_x, which is 0 if there are none. Both are in device
// memory, and *d_sum starts uninitialized. n is anything from 0 to what memory holds, and the
// floats may have any sign and size.
LAB_FUNCTION void sum_array(const float *d_x, size_t n, float *d_sum);

#ifdef GPULAB_HARNESS
ENTRY(sum_array, POINTER(0), SIZE(1), POINTER(2))
#endif
