// From a download to a gradebook and feedback.
#pragma once

#include "grader/course/scheduler/plan.h"

typedef struct {
  const char *submissions, *out;
  const char *roster; // NULL keeps the gradebook's
  StringList labs;    // empty for all that anyone handed in
  bool has_seed, regrades, uses_slurm;
  bool is_dry; // takes everything in, but grades nothing
  StringList slurm_options;
  Plan plan; // its settings
} ClassOptions;

// Prints its own errors and returns an exit status.
int class_grade(const Paths *paths, ClassOptions *options);
