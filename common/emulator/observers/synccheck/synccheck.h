// Barriers and warp-level instructions: whether the right threads met, and what that orders.
#pragma once

#include "common/emulator/observers/watch.h"

void barriers_arrive(Watch *watch, const Actor *actor, uint32_t barrier, bool waits);

// Returns whether all of the block's earlier accesses are now ordered before its later ones.
bool barriers_open(Watch *watch, WatchedBlock *block, uint32_t barrier, uint32_t warps,
                   bool whole_block);

void barriers_warp_sync(Watch *watch, const WarpSync *sync);
