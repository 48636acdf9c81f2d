// The state of the simulated SM, which sm.c and issue.c share.
#pragma once

#include "common/emulator/observers/timing/path.h"
#include "common/emulator/observers/timing/utilization.h"

enum { REMEMBERED_HOLDERS = 8 };

typedef struct {
  double done[REMEMBERED_HOLDERS]; // a ring: when each holder, and all before it, were done
  uint32_t count;
} Scoreboard;

// Where a warp is in one of its lists of requests.
typedef struct {
  uint32_t next, laps;
  double credit;
} RequestCursor;

typedef struct {
  struct SmBlock *block;
  uint32_t index; // in its block
  uint32_t slot;  // in the SM
  uint32_t scheduler;
  Path path;
  const SassInstruction *next, *end; // of its basic block
  double ready;                      // for `next`; INFINITY at a barrier or after its end
  Unit unit;                         // that `next` needs
  double fetch_interval;             // in its current loop
  Scoreboard scoreboards[SCOREBOARDS];
  double copies_done, stores_done;
  RequestCursor *cursors;
  bool is_at_barrier;
} SmWarp;

typedef struct SmBlock {
  const BlockTrace *trace;
  const uint32_t *array_of;
  uint64_t lap; // how often its trace has been used before
  SmWarp *warps;
  uint32_t live_warps, waiting_warps;
  double start, end, barrier_opens;
} SmBlock;

typedef struct {
  SmWarp **warps;
  size_t warp_count;
  SmWarp *chosen, *last; // that issue next, and did last
  double chosen_at;
  Server register_banks[REGISTER_BANKS];
} WarpScheduler;

typedef struct {
  const Workload *workload;
  const Sharing *sharing;
  const TimingConstants *timing;
  WarpScheduler schedulers[WARP_SCHEDULERS];
  Server units[WARP_SCHEDULERS][UNIT_COUNT]; // those of the whole SM are the first scheduler's
  MemoryPath *memory;
  AccessTotals accesses;
  double accesses_done; // all so far, to global memory: a fence waits for that
} Sm;

static inline Server *unit_of(Sm *sm, const SmWarp *warp, Unit unit) {
  return &sm->units[unit < UNIT_LOAD_STORE ? warp->scheduler : 0][unit];
}

static inline double scoreboard_free_at(const Scoreboard *scoreboard, uint32_t holders_left) {
  if (holders_left >= scoreboard->count || holders_left >= REMEMBERED_HOLDERS) return 0;
  return scoreboard->done[(scoreboard->count - 1 - holders_left) % REMEMBERED_HOLDERS];
}
