// Runs one kernel launch to its end.
#pragma once

#include "common/emulator/exec/launch.h"

// The caller has checked the shape against the device's limits.
LaunchResult launch_run(const Launch *launch);

// OpenMP's number of threads.
uint32_t launch_worker_limit(void);
