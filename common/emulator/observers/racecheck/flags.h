// Synchronisation through memory. An atomic or volatile write after a fence publishes what its
// thread knows, and a read of the same address learns it.
#pragma once

#include "common/emulator/observers/racecheck/state.h"

// For every access that is not plain.
void flags_pass_on(RaceWorker *worker, const RaceRequest *request);
