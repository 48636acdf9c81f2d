// Whether a specimen got the grade that it should.
#pragma once

#include "grader/tools/verify/specimen.h"

// Appends a line to `surprises` for each thing in `result` that should be otherwise.
void compare_with_expectation(const Specimen *specimen, const json_t *result, Text *surprises);
