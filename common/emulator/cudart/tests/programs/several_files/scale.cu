#include "include/scale.h"

static __global__ void scale(float *x, float factor) { x[threadIdx.x] *= factor; }

void scale_on_gpu(float *x, int n, float factor) { scale<<<1, n>>>(x, factor); }
