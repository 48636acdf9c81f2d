// Runs one of a check's functions from start to end.
#pragma once

#include "grader/judge/trial/trial.h"

// The inputs depend on the seed, the lab and `name` alone. Returns the name of the last of the
// student's functions that was called, for the caller to free.
char *trial_run(Subject subject, Pass pass, const char *name, void (*run)(Trial *trial),
                Outcome *outcome);
