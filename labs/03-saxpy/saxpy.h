// Lab 03: what the grader calls. The grader uses its own copy of this file.
// n is anything from 0 to what memory holds. The floats may have any sign and size, or be 0.
#pragma once

#include "gpulab.h"

// y[i] = a * x[i] + y[i] for every i below n, where both arrays are already in device memory.
LAB_FUNCTION void saxpy_device(size_t n, float a, const float *d_x, float *d_y);

// The same for arrays in host memory, still computed on the GPU.
LAB_FUNCTION void saxpy_host(size_t n, float a, const float *x, float *y);

#ifdef GPULAB_HARNESS
ENTRY(saxpy_device, SIZE(0), FLOAT(1), POINTER(2), POINTER(3))
ENTRY(saxpy_host, SIZE(0), FLOAT(1), POINTER(2), POINTER(3))
#endif
