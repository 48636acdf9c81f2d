// Names what a launch's time is mostly due to. Its thresholds choose words, and change no time.
#pragma once

#include "common/emulator/observers/timing/utilization.h"

// In seconds. A launch takes `launch` plus the longest of the others.
typedef struct {
  double launch;
  double sm, straggler, host;
} TimeBounds;

KernelLimit find_limit(const Workload *workload, const LaunchEstimate *launch, const SmRun *run,
                       TimeBounds bounds);
