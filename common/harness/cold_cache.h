// Empties a real GPU's L2 cache of a call's data, so that a timed call reads device memory. It
// returns at once, and keeps the card busy for long enough that the call can be queued behind it.
#pragma once

#include <cuda_runtime_api.h>

#include "common/include/gpulab.h"

// Weak: a program for the emulator, which has no cache, is linked without it.
LAB_FUNCTION __attribute__((weak)) cudaError_t chill_cache(void);
