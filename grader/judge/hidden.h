// An instructor's hidden cases. They count as the others do, but of a failure the student learns
// only its kind and its line.
#pragma once

#include "grader/judge/trial/trial.h"

// Runs them unless the task has failed already, and adds what may be told to `outcome`. Returns how
// many there are either way. With `reveals`, all is told.
size_t run_hidden_cases(Subject subject, Pass pass, const Task *task, bool reveals,
                        Outcome *outcome);
