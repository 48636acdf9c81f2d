// Tells the student's own code from the headers and generated files that it is compiled with.
#pragma once

#include "common/diag/finding.h"
#include "common/diag/source.h"

bool is_student_file(const char *file);

// The innermost line of the student's in a chain of inlined calls, or else the outermost line.
// The file is the location's own, not a copy.
Place student_place(const SourcePosition *location);
