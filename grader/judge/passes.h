// The order of grading: all tasks under the checkers, all on hardware, and then the timing.
#pragma once

#include "grader/judge/job.h"

void run_passes(Job *job, Session *session);
