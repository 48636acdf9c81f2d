// Atomics on global memory are done in L2, where each slice takes one sector at a time.
#pragma once

#include "common/emulator/observers/timing/workload.h"

// The cycles that the busiest slice, or the busiest sector, needs for the whole launch, divided
// among the lines that one SM's atomics touch.
double hot_atomic_interval(const Workload *workload);
