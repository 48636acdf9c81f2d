// The model behind the event clock: which engine a command keeps busy, and for how long.
#pragma once

#include "common/emulator/card/profile.h"

// What can work at the same time on one card.
typedef enum { ENGINE_UPLOAD, ENGINE_DOWNLOAD, ENGINE_COMPUTE, ENGINE_COUNT } Engine;

// What a command has done, as far as its duration depends on it.
typedef struct {
  enum { COST_NONE, COST_COPY, COST_MEMSET, COST_KERNEL, COST_FREE } kind;
  CopyRoute route;            // of a copy
  uint64_t bytes;             // of a copy or memset
  uint64_t warp_instructions; // of a kernel
  double estimated_seconds;   // by the timing model; 0 if that had no SASS
} CommandCost;

Engine command_engine(const Profile *profile, const CommandCost *cost);
double command_seconds(const Profile *profile, const CommandCost *cost);
