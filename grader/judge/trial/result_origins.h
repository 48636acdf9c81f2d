// Where the results of a call came from, going by their values.
#pragma once

#include "grader/judge/trial/trial.h"

// Counts of a sample of the values that are in the outputs but not in the inputs.
typedef struct {
  size_t count;
  size_t from_kernels, from_host; // the rest were never on the device before a kernel ended
  size_t uploaded_by_host;        // other values that the host handed over, and no input has
  bool is_layout_bound;           // the same results in another layout would not be recognised
} ResultOrigins;

// The count is 0 where so little is new that it could be chance, as in an output that was cleared.
ResultOrigins trace_results(const Case *current);
