// Two accesses to one byte are unordered: is that a mistake, and how is it explained?
#pragma once

#include "common/emulator/observers/watch.h"

// How far apart two threads are, or that the earlier access is over for the whole block.
typedef enum { APART_NOT, APART_LANES, APART_WARPS, APART_BLOCKS } Apart;

typedef struct {
  const Request *request;
  uint32_t lane;
  uint64_t offset; // of the byte
  AccessEpoch earlier;
  Apart apart;
  bool same_value; // every store involved leaves the byte as it is
} Conflict;

// Reports the conflict and returns true, unless the two accesses are synchronisation themselves.
bool race_judge(Watch *watch, const Conflict *conflict);

// Says that the launch was too large for all of it to be checked.
void race_report_overflow(Watch *watch);
