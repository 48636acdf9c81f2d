#pragma once

#include "gpulab.h"
#include "gpulab_types.h"

// Sets each channel to the mean of the 3 by 3 pixels around it, rounded up or down. Beyond an edge,
// the nearest pixel counts. Each side has from 1 to 100 pixels.
LAB_FUNCTION void blur(const uchar3 *d_in, uchar3 *d_out, int rows, int columns);

#ifdef GPULAB_HARNESS
ENTRY(blur, ARRAY(uchar3, 0), ARRAY(uchar3, 1), INT(2), INT(3))
#endif
