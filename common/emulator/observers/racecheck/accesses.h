// Finds accesses to the same byte that nothing orders.
#pragma once

#include "common/emulator/observers/watch.h"

void races_create_block(const Watch *watch, WatchedBlock *block);
void races_free_block(WatchedBlock *block);

// At a block's start and at each barrier of the whole block, shared memory has no past.
void races_reset_shared(const Watch *watch, WatchedBlock *block);

void races_check(Watch *watch, const Request *request);
