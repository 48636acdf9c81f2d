// Tests a lab's check by grading all its fixtures.
#pragma once

#include "grader/backend/session.h"
#include "grader/tools/verify/expectation.h"

typedef struct {
  const char *only;       // verifies just the fixtures whose names contain this; NULL for all
  bool mutates;           // grades mutants in place of the fixtures
  bool is_timed;          // also times those that should pass
  bool is_quick;          // leaves out the large cases of those that should pass
  bool compares_hardware; // wrong versions run there too, and the verdicts are compared
  bool is_verbose;        // shows the feedback of every fixture
} VerifyOptions;

// Prints a line for each fixture, and the feedback of any that surprises.
void verify_lab(const Lab *lab, Session *session, const VerifyOptions *options, VerifyTally *tally);
