// From a sample of a launch's blocks to its time on the card, and what limits that.
#pragma once

#include "common/emulator/observers/timing/l2_contents.h"
#include "common/emulator/observers/timing/workload.h"

// Leaves the name unset. Brings `l2` to its state after the launch.
KernelEstimate model_launch(const Workload *workload, L2Contents *l2);
