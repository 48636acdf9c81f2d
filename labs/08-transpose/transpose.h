// Lab 08: what the grader calls. The grader uses its own copy of this file.
#pragma once

#include "gpulab.h"

// d_in is a matrix of `rows` by `columns`, and d_out one of `columns` by `rows`. Both are in device
// memory, row after row. Sets out[c][r] to in[r][c]. Each side is from 0 to 32,768, and
// the floats may have any value.
LAB_FUNCTION void transpose(const float *d_in, float *d_out, int rows, int columns);

#ifdef GPULAB_HARNESS
ENTRY(transpose, POINTER(0), POINTER(1), INT(2), INT(3))
#endif
