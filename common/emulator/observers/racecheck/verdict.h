// Two accesses to one byte are unordered: is that a mistake, and how is it explained?
#pragma once

#include "common/emulator/observers/racecheck/state.h"

// How far apart two threads are, or that the earlier access is over for the whole block.
typedef enum { DISTANCE_NONE, DISTANCE_LANES, DISTANCE_WARPS, DISTANCE_BLOCKS } Distance;

typedef struct {
  const RaceRequest *request;
  uint32_t lane;
  uint64_t offset; // of the byte
  AccessEpoch earlier;
  Distance distance;
  bool same_value; // every store involved leaves the byte as it is
} Conflict;

// Reports the conflict and returns true, unless the two accesses are synchronisation themselves.
bool race_judge(RaceWorker *worker, const Conflict *conflict);

// Settles what had to wait for the end of the launch, and says if it was too large to be checked.
void race_conclude(RaceWorker *worker);
