// Grades what the gradebook lacks, and tries again what faulted or never came back.
#pragma once

#include "grader/course/scheduler/plan.h"

// `slurm_options` is NULL to grade on this machine. Shows progress, prints its own errors and
// returns an exit status; success does not mean that every task got a grade.
int grade_in_rounds(const Paths *paths, Plan *plan, Gradebook *book,
                    const StringList *slurm_options, size_t *graded);
