// Works through a plan as Slurm job arrays. Each job runs `gpulab class --plan` on its share, and
// only the result files that it leaves are believed, not what Slurm says of it.
#pragma once

#include "grader/course/scheduler/scheduler.h"

// `site_options` go to sbatch as they are. Both print their own errors and return an exit status.
int slurm_run(const Paths *paths, const Plan *plan, const StringList *site_options,
              Collector *collect, void *context);

// Waits for the jobs of a run that was interrupted, if there are any.
int slurm_await_earlier(const Plan *plan, Collector *collect, void *context);
