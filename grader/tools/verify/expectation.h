// Whether a fixture got the grade that it should.
#pragma once

#include <jansson.h>

#include "grader/tools/verify/fixture.h"

typedef struct {
  size_t passed, failed;
  size_t compared, agreed, caught_by_checkers_alone; // with the hardware
} VerifyTally;

// Appends a line to `surprises` for each thing in `result` that should be otherwise.
void compare_with_expectation(const Fixture *fixture, const json_t *result, Text *surprises);

// The same for each task that the hardware has judged otherwise than the checkers.
void compare_with_hardware(const json_t *result, Text *surprises, VerifyTally *tally);
