// Lab 09: what the grader calls. The grader uses its own copy of this file.
#pragma once

#include "gpulab.h"

enum { RADIUS = 2, FILTER_SIDE = 2 * RADIUS + 1 };

// Sets out[y][x] to the sum, over i and j from 0 to 4, of filter[i][j] * in[y + i - 2][x + j - 2].
// Pixels outside the image count as 0.
//
// The images are in device memory, row after row, and start at multiples of 256 bytes. Each side is
// from 0 to 32,768. The filter's 25 floats are in HOST memory, and differ from call to call.
// Pixels and weights may have any sign and size, or be 0.
LAB_FUNCTION void convolve(const float *d_in, float *d_out, int height, int width,
                           const float *filter);

#ifdef GPULAB_HARNESS
ENTRY(convolve, POINTER(0), POINTER(1), INT(2), INT(3), POINTER(4))
#endif
