// What a job's builds say about it, before anything runs.
#pragma once

#include "grader/judge/job.h"

// Fails the job as a whole, unless it can be run. A job that only the GPU can run is left with
// `was_not_emulated` set.
void judge_builds(Job *job);
