// Lab 10: what the grader calls. The grader uses its own copy of this file.
#pragma once

#include "gpulab.h"

enum { BINS = 256 };

// Sets d_counts[v] to the number of the n bytes of d_bytes that equal v, for each v below BINS.
// Both are in device memory and aligned to 16 bytes, d_counts starts uninitialized, and n is from 0
// to below 2^32. The bytes may have any values, and may all be alike.
LAB_FUNCTION void histogram(const unsigned char *d_bytes, size_t n, unsigned *d_counts);

#ifdef GPULAB_HARNESS
ENTRY(histogram, POINTER(0), SIZE(1), POINTER(2))
#endif
