// Lab 11: what the grader calls. The grader uses its own copy of this file.
//
// Every pointer is to device memory and aligned to 16 bytes. Outputs and workspaces start
// uninitialized, no output overlaps an input, and n is from 0 to below 2^31. Elements may have
// any value, and sums wrap round, as unsigned sums do in C.
#pragma once

#include "gpulab.h"

enum { SMALL_LIMIT = 1024 };

// Sets d_out[i] to d_in[0] + ... + d_in[i - 1], which is 0 for i = 0. n is at most SMALL_LIMIT.
LAB_FUNCTION void scan_small(const unsigned *d_in, unsigned *d_out, size_t n);

// The same for any n. d_workspace has scan_workspace_bytes(n) bytes, to use as you like.
LAB_FUNCTION void scan_array(const unsigned *d_in, unsigned *d_out, size_t n, void *d_workspace);

// Copies the elements of d_in that are above 0 to the start of d_out, in their order, and returns
// how many there are. d_out has room for n, and the rest of it may be left holding anything.
// d_workspace has keep_workspace_bytes(n) bytes.
LAB_FUNCTION size_t keep_positive(const float *d_in, float *d_out, size_t n, void *d_workspace);

static inline size_t scan_workspace_bytes(size_t n) { return n / 4 * 4 + 65536; }

// Room for two arrays of n unsigned, and for a scan's workspace.
static inline size_t keep_workspace_bytes(size_t n) { return 8 * n + scan_workspace_bytes(n); }

#ifdef GPULAB_HARNESS
ENTRY(scan_small, POINTER(0), POINTER(1), SIZE(2))
ENTRY(scan_array, POINTER(0), POINTER(1), SIZE(2), POINTER(3))
ENTRY_WITH_RESULT(keep_positive, POINTER(0), POINTER(1), SIZE(2), POINTER(3))
#endif
