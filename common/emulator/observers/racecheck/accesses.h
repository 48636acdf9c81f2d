// Takes each access through the shadow, and hands the conflicts that it meets to verdict.h.
#pragma once

#include "common/emulator/observers/racecheck/state.h"

void races_create_block(const RaceWorker *worker, RaceBlock *block);
void races_free_block(RaceBlock *block);

// At a block's start and at each barrier of the whole block, shared memory has no past.
void races_reset_shared(const RaceWorker *worker, RaceBlock *block);

void races_check(RaceWorker *worker, const RaceRequest *request);
