// From a download to a gradebook and feedback.
#pragma once

#include "grader/course/scheduler/plan.h"

typedef struct {
  const char *submissions, *out;
  const char *roster;                     // NULL keeps the gradebook's
  const char *roster_columns, *handed_in; // as their options give them, or NULL
  const char *names;                      // the file of settlements, or NULL
  StringList labs;                        // empty for all that anyone handed in
  bool has_seed, regrades, uses_slurm;
  bool is_dry; // grades nothing and writes nothing
  StringList slurm_options;
  Plan plan; // its settings
} ClassOptions;

// Prints its own errors and returns an exit status.
int class_grade(const Paths *paths, ClassOptions *options);
