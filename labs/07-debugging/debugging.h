// Lab 07: what the grader calls. The grader uses its own copy of this file.
// All arrays are in device memory, outputs start uninitialized, and any count may be 0. An array
// has fewer than 2^31 elements. Floats have any sign and size; cells have any value, and their sums
// wrap round.
#pragma once

#include "gpulab.h"

enum { RING = 128, GROUP = 128 };

// Sets y[i] to x[n - 1 - i], for the n elements of each.
LAB_FUNCTION void reverse(const float *d_x, float *d_y, int n);

// Sets sums[c] to the sum of column c of a matrix that is stored row after row.
LAB_FUNCTION void sum_columns(const float *d_matrix, float *d_sums, int rows, int columns);

// d_cells holds `rings` rings of RING cells. In each step, all cells at once become the sum of
// their two neighbours. A ring's first and last cells are neighbours.
LAB_FUNCTION void step_rings(unsigned *d_cells, int rings, int steps);

// x and y hold `groups` groups of GROUP floats. Sets y[i] to x[i] less the least of its group.
LAB_FUNCTION void subtract_least(const float *d_x, float *d_y, int groups);

// Sets y[i] to x[i] + x[i + 1]. y has n elements, and x has n + 1.
LAB_FUNCTION void add_pairs(const float *d_x, float *d_y, int n);

#ifdef GPULAB_HARNESS
ENTRY(reverse, POINTER(0), POINTER(1), INT(2))
ENTRY(sum_columns, POINTER(0), POINTER(1), INT(2), INT(3))
ENTRY(step_rings, POINTER(0), INT(1), INT(2))
ENTRY(subtract_least, POINTER(0), POINTER(1), INT(2))
ENTRY(add_pairs, POINTER(0), POINTER(1), INT(2))
#endif
