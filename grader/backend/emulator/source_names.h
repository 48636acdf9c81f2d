// Names an element as the source does: tile[3][17] or particles[5].y, where the device could only
// say tile[68] or "element 16 of the buffer in argument 1".
#pragma once

#include "common/diag/finding.h"
#include "grader/backend/build/target.h"

// It builds the sources once more, for their types, but only if a finding can gain by that. If
// that fails, the findings keep their words.
void name_elements(const Paths *paths, const Toolchain *toolchain, const Build *build,
                   Findings *findings);
