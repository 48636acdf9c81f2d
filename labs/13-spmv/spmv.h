// Lab 13: what the grader calls. The grader uses its own copy of this file.
#pragma once

#include "gpulab.h"

// Sets y to A x, for a matrix A in CSR form. Row r has the entries from d_row_starts[r] up to, but
// not including, d_row_starts[r + 1]; entry k has the value d_values[k], in column d_columns[k].
// d_row_starts has rows + 1 elements, and its last is `entries`, which is at most 2^30. There may
// be any number of rows and columns that an int holds, and the floats may have any sign and size.
//
// A need not be square, any row may be empty, and the columns of a row rise. Every pointer is to
// device memory and aligned to 16 bytes. d_y, which has `rows` elements, starts uninitialized, and
// so does d_workspace, which has spmv_workspace_bytes(rows, entries) bytes to use as you like.
LAB_FUNCTION void spmv(int rows, int entries, const int *d_row_starts, const int *d_columns,
                       const float *d_values, const float *d_x, float *d_y, void *d_workspace);

static inline size_t spmv_workspace_bytes(size_t rows, size_t entries) {
  return 8 * rows + entries / 8 * 4 + 65536;
}

#ifdef GPULAB_HARNESS
ENTRY(spmv, INT(0), INT(1), POINTER(2), POINTER(3), POINTER(4), POINTER(5), POINTER(6), POINTER(7))
#endif
