#pragma once

#include "gpulab.h"

// Sets y[i] to twice x[i], for n from 0 to 10,007. Both arrays are in device memory.
LAB_FUNCTION void my_lab(const float *d_x, float *d_y, int n);

#ifdef GPULAB_HARNESS
ENTRY(my_lab, ARRAY(float, 0), ARRAY(float, 1), INT(2))
#endif
