// Puts the use of an uninitialized value into words.
#pragma once

#include "common/emulator/observers/initcheck/state.h"

// `user` is where the value mattered.
void report_uninitialized(InitWorker *worker, const Origin *origin, const Actor *user,
                          uint32_t lane);
