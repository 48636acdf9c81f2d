// Divides SASS into basic blocks and nested loops.
#pragma once

#include "common/emulator/observers/timing/compiled.h"

// Sets `blocks` and `loops`.
void find_control_flow(CompiledKernel *compiled);
