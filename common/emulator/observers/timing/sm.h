// Plays traced blocks back on one SM, instruction by instruction, by ptxas's own schedule.
#pragma once

#include "common/emulator/observers/timing/utilization.h"

// Beyond this many warp instructions, the rest is taken to go as they did.
enum { MOST_PLAYED_INSTRUCTIONS = 500000 };

// Takes the SM's own traces in turn, and starts again with other addresses when they run out.
SmRun sm_run(const Workload *workload, const Sharing *sharing, uint64_t blocks);
