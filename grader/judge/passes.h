// The order of grading: all tasks under the checkers, and on hardware, then their large cases, and
// then the timing.
#pragma once

#include "grader/judge/job.h"

void run_passes(Job *job, Session *session);
