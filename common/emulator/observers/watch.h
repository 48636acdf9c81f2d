// The state that the checks share while they watch one launch.
#pragma once

#include "common/emulator/exec/coalescing.h"
#include "common/emulator/ir/analysis.h"
#include "common/emulator/observers/initcheck/written_bytes.h"
#include "common/emulator/observers/shared/order.h"

struct Checks {
  Findings *findings;
  Counters *counters;
  Buffers buffers;
  Traffic traffic;
  LogicalClock clock;
  CellPool pool; // for global memory
  KernelAnalysis **kernels;
  size_t kernel_count;
};

// Lanes that wait at a barrier, by the line that they came from.
typedef struct {
  const Site *site;
  uint32_t first_thread, threads;
} Arrival;

typedef struct {
  Arrival first, other;        // `other` came from a different line
  uint32_t waiting, passing;   // warps
  Time times[MAX_BLOCK_WARPS]; // of the passing ones
} BarrierState;

// A block and its shared memory. These are reused from block to block.
typedef struct WatchedBlock {
  BlockOrder order;
  BarrierState barriers[BARRIER_COUNT];
  uint32_t grid_arrivals;

  uint64_t *initialized;
  struct Origin *origins; // for each word that holds junk, where that came from; or NULL
  struct WarpTaint *junk[MAX_BLOCK_WARPS];
  bool has_junk;
  struct WarpCopies *copies; // by warp; NULL until the block uses cp.async

  ShadowCell *shadow;
  CellPool pool;
  // Loads from parts that nobody has written since the last barrier are only noted; see races.c.
  struct NotedLoad *noted;
  size_t noted_count;
  uint64_t *written_parts, *noted_parts;

  struct WatchedBlock *next_idle;
} WatchedBlock;

// A finding of this launch, and what tells it from the others.
typedef struct {
  uint32_t line, other_line;
  Finding finding;
  uint64_t last_counted; // see causes_repeat
  const Site *mark;      // see CauseKey
} Cause;

typedef struct {
  AccessLayout layout;
  const Allocation *allocation; // the last that it touched
  Buffer *buffer;
  const Variable *variable; // the last in which it found junk

  // For a store that is tested first: whether it has always stored this one value.
  uint64_t stored;
  bool has_stored, stores_vary;
} SiteState;

typedef struct {
  Checks *checks;
  LogicalClock *clock;
  const Launch *launch;
  const Site *sites;
  const KernelAnalysis *analysis;
  uint32_t host_site;
  uint32_t shared_bytes;

  SiteState **site_states; // by site, made on first use
  LineCounters *lines;     // as in analysis->lines
  uint64_t events;         // so far
  WatchedBlock *running, *idle;

  Cause *causes;
  size_t cause_count;
  bool races_overflowed; // the launch outgrew the race check
  bool explained_fault;

  bool wants_footprint;
  Buffer **touched;
  size_t touched_count;
} Watch;

// What an access touches: a buffer or, if that is NULL, the block's shared memory.
typedef struct {
  const Access *access;
  const Site *site;
  const SiteAnalysis *analysis;
  WatchedBlock *block;
  Buffer *buffer;
  AccessLayout *layout;
} Request;

static inline uint32_t actor_thread(const Actor *actor, uint32_t lane) {
  return actor->warp * WARP_LANES + lane;
}

static inline uint32_t watch_line(const Watch *watch, const Site *site) {
  return watch->analysis->sites[site->index].line;
}

static inline Place watch_place(const Watch *watch, const Site *site) {
  return watch->analysis->lines[watch_line(watch, site)];
}
