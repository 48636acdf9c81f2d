// Timed runs, how they compare with the hardware's ceilings, and whether they can be trusted.
#pragma once

#include "grader/judge/trial/trial.h"

// After the last case: doubts a timed run that was stopped at its limit on a busy machine.
void excuse_time_limit(Trial *trial);
