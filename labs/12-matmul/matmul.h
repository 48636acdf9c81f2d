// Lab 12: what the grader calls. The grader uses its own copy of this file.
#pragma once

#include "gpulab.h"

// Sets C to the product A B, where A is m by k, B is k by n, and C is m by n. All are in device
// memory, row after row, and start at multiples of 256 bytes. C starts uninitialized. Each side is
// from 0 to 32,768; if k is 0, C becomes all zeros. The floats may have any sign and size, or be 0.
LAB_FUNCTION void matmul(const float *d_a, const float *d_b, float *d_c, int m, int n, int k);

#ifdef GPULAB_HARNESS
ENTRY(matmul, POINTER(0), POINTER(1), POINTER(2), INT(3), INT(4), INT(5))
#endif
