// The estimate: how long a lab's timed cases would take on a card, by the timing model.
#pragma once

#include "grader/judge/job.h"

// Does nothing unless the back end has a model and the timed function has passed its task.
void estimate_timings(Subject subject, const Job *job, const LabCheck *check);
