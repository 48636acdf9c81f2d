// Runs a kernel launch: at one go, or in stretches between which other things can happen.
#pragma once

#include "common/emulator/exec/launch.h"

// The caller has checked the shape against the device's limits. `launch` is copied, but what it
// points to must last until launch_finish.
RunningLaunch *launch_start(const Launch *launch);

#define ENDLESS_PATIENCE UINT64_MAX

// Runs until the launch is finished, suspended or stalled, or until all the blocks that fit on the
// card have polled for `patience` warp instructions and none has ended.
LaunchProgress launch_resume(RunningLaunch *running, uint64_t patience);

// Frees `running`. Blocks that still wait are dropped; with `as_hang`, that is a fault.
LaunchResult launch_finish(RunningLaunch *running, bool as_hang);

// All three, for a launch that has nothing outside itself to wait for.
LaunchResult launch_run(const Launch *launch);

// OpenMP's number of threads.
uint32_t launch_worker_limit(void);
