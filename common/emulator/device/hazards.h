// Races between streams. It keeps the work that the host has not yet waited for, as only that can
// race with new work, or be missed by a timer.
#pragma once

#include "common/emulator/device/regions.h"
#include "common/emulator/device/work.h"

// Beyond this much work in flight the oldest is forgotten, and a race with it goes unseen.
enum { MAX_WORK_IN_FLIGHT = 512, MAX_KEPT_WRITE_BYTES = 1 << 16 };

typedef struct {
  struct WorkInFlight *in_flight[MAX_WORK_IN_FLIGHT];
  size_t count, worth_timing_count;
} Hazards;

// Reports the races of work that began at `start`, and takes over its footprint, which it sorts.
// With `keeps_values`, two writes of the same values can be told from others.
void hazards_add(Hazards *hazards, const Regions *regions, const DeviceWork *work,
                 const StreamClock *start, bool keeps_values, Findings *findings);

// Forgets all that comes before `host`.
void hazards_retire(Hazards *hazards, const StreamClock *host);
void hazards_free(Hazards *hazards);

// The last kernel or copy in flight that comes before `end`, or with `end` NULL, at all; or NULL.
const WorkOrigin *hazards_last_timed(const Hazards *hazards, const StreamClock *end);
