// Lab 15: what the grader calls. The grader uses its own copy of this file.
//
// Both functions set h_y[i] to x * x * (3 - 2 * x), where x is h_x[i], for each i below n.
// n is anything from 0 to what the host's memory holds, and x may have any sign and size.
#pragma once

#include "gpulab.h"

// h_x and h_y are in pinned host memory. d_workspace, which has room for workspace_floats floats,
// is all the device memory that you may use. No launch may work on more than launch_limit elements.
// Both of those are at least 1,000, and neither need be a round number.
LAB_FUNCTION void curve_in_chunks(const float *h_x, float *h_y, size_t n, float *d_workspace,
                                  size_t workspace_floats, size_t launch_limit);

// The same through unified memory, with neither limit. h_x and h_y are in ordinary host memory.
LAB_FUNCTION void curve_managed(const float *h_x, float *h_y, size_t n);

#ifdef GPULAB_HARNESS
ENTRY(curve_in_chunks, POINTER(0), POINTER(1), SIZE(2), POINTER(3), SIZE(4), SIZE(5))
ENTRY(curve_managed, POINTER(0), POINTER(1), SIZE(2))
#endif
