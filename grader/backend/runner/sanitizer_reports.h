// Turns what ASan, UBSan, ThreadSanitizer and compute-sanitizer print into findings.
#pragma once

#include "common/diag/finding.h"
#include "grader/os/string_list.h"

// Adds the sanitizers' variables. `more` is further options for all of them, each after a colon.
void add_sanitizer_options(StringList *environment, const char *more);

// Each finding is placed at the first line, of a file in `source_folder`, that its report names;
// with NULL, of any file that is not a library's. Returns how many bytes of `output` come before
// the first report: the program's own text.
size_t read_sanitizer_reports(const char *output, const char *source_folder, Findings *findings);
