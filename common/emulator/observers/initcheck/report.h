// Puts the use of an uninitialized value into words.
#pragma once

#include "common/emulator/observers/initcheck/state.h"

// `user` is where the value mattered.
void report_uninitialized(InitWorker *worker, const Origin *origin, const Actor *user,
                          uint32_t lane);

// Likewise for a value that becomes a result in global memory. Returns the number under which the
// finding is held back, or 0 if it has been dealt with.
uint32_t hold_uninitialized(InitWorker *worker, const Origin *origin, const Actor *user,
                            uint32_t lane);
