// Lab 14: what the grader calls. The grader uses its own copy of this file.
//
// Every pointer is to device memory and aligned to 16 bytes. d_in must stay as it is, d_out and the
// workspace start uninitialized, and n is from 0 to below 2^31. Keys may have any value, in any
// order, and may all be equal.
#pragma once

#include "gpulab.h"

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

// Copies the n keys of d_in to d_out in rising order of the digit (key >> shift) % DIGITS. Keys
// with the same digit keep their order. `shift` is 0, 8, 16 or 24, and d_workspace has
// digit_workspace_bytes(n) bytes, to use as you like.
LAB_FUNCTION void sort_by_digit(const unsigned *d_in, unsigned *d_out, size_t n, int shift,
                                void *d_workspace);

// Copies the n keys of d_in to d_out in rising order. d_workspace has sort_workspace_bytes(n)
// bytes.
LAB_FUNCTION void sort_keys(const unsigned *d_in, unsigned *d_out, size_t n, void *d_workspace);

// A multiple of 16, so that whatever you put after it is aligned too.
static inline size_t digit_workspace_bytes(size_t n) { return 10 * n / 16 * 16 + 65536; }

// Room for sort_by_digit's workspace and for n more keys.
static inline size_t sort_workspace_bytes(size_t n) { return digit_workspace_bytes(n) + 4 * n; }

#ifdef GPULAB_HARNESS
ENTRY(sort_by_digit, POINTER(0), POINTER(1), SIZE(2), INT(3), POINTER(4))
ENTRY(sort_keys, POINTER(0), POINTER(1), SIZE(2), POINTER(3))
#endif
