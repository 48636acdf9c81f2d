// Works through a plan on this machine, several tasks at a time.
#pragma once

#include "grader/course/scheduler/plan.h"

// Called whenever results may have appeared. Returns an exit status; any but success stops the run.
typedef int Collector(void *context);

// Prints its own errors and returns an exit status. `collect` may be NULL.
int scheduler_run(const Paths *paths, const Plan *plan, Collector *collect, void *context);
