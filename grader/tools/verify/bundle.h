// Several versions of a CUDA source as one. Most of nvcc's time goes into CUDA's own headers, so a
// dozen mutants then build in the time of two.
#pragma once

#include "grader/lab/lab.h"
#include "grader/tools/verify/mutants.h"

// The caller frees it. common/harness/entry.h says how a version is chosen.
char *bundle_mutants(const Lab *lab, const Mutant *mutants, size_t count);
