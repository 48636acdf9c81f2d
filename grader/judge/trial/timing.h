// Timed runs, how they compare with the hardware's ceilings, and whether they can be trusted.
#pragma once

#include "grader/judge/trial/trial.h"

// Of a ceiling. No honest code reaches it.
#define IMPOSSIBLE_SHARE 1.5

// After the last case: doubts a timed run that was stopped at its limit on a busy machine.
void excuse_time_limit(Trial *trial);

// The median and the spread of so many runs, by the device's clock where that saw all the work, and
// otherwise by the host's. Sorts the runs.
Timing summarise_runs(double *host_seconds, double *device_seconds, size_t runs);

// The time that the work takes at the ceiling which binds it, and that ceiling's name.
double ceiling_seconds(const Ceilings *ceilings, Work work, const char **name);
