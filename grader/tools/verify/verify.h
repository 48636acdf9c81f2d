// Tests a lab's check by grading all its specimens.
#pragma once

#include "grader/judge/trial/setting.h"
#include "grader/lab/lab.h"

typedef struct {
  const char *only; // verifies just the specimens whose names contain this; NULL for all
  bool is_timed;    // also times those that should pass
  bool is_verbose;  // shows the feedback of every specimen
} VerifyOptions;

typedef struct {
  size_t passed, failed;
} Tally;

// Prints a line for each specimen, and the feedback of any that surprises.
void verify_lab(const Lab *lab, Setting *setting, const VerifyOptions *options, Tally *tally);
