// Turns what ASan, UBSan and compute-sanitizer print into findings.
#pragma once

#include "common/diag/finding.h"

// Each finding is placed at the first line, of a file in `source_folder`, that its report names.
// Returns how many bytes of `output` come before the first report: the program's own text.
size_t read_sanitizer_reports(const char *output, const char *source_folder, Findings *findings);
