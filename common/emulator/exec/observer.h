// The events of a running kernel, a warp instruction at a time, for checks and counters to watch.
//
// Blocks start in index order. All calls for one block come from one worker, in the order in which
// things happen; workers run at the same time. A worker holds several blocks at once only when they
// wait for each other. A warp runs until it must wait, then the next one has its turn.
#pragma once

#include "common/emulator/exec/coalescing.h"
#include "common/emulator/exec/launch.h"

// Sorts a launch's events as a single worker would have met them, however many there were.
typedef struct {
  uint64_t block; // 0 where blocks may take turns, and so share one worker
  uint64_t event; // counted by the worker
} EventOrder;

static inline bool event_precedes(EventOrder a, EventOrder b) {
  return a.block != b.block ? a.block < b.block : a.event < b.event;
}

// The calls that a lane is inside, innermost first. Calls that were inlined are in the location.
enum { MAX_REPORTED_CALLS = 8 };
typedef struct {
  const Site *sites[MAX_REPORTED_CALLS];
  size_t count;
} CallChain;

// Who acts. Lane l of the warp is thread 32 * warp + l of its block.
typedef struct {
  uint64_t block;
  const Site *site;
  uint32_t warp;
  LaneMask lanes;
  struct Warp *state; // private to the interpreter
} Actor;

static inline uint32_t actor_thread(const Actor *actor, uint32_t lane) {
  return actor->warp * WARP_LANES + lane;
}

CallChain observer_call_chain(const Actor *actor, int lane);

// Aligned accesses within the bounds of one allocation or variable, reported just before they
// happen (an atomic: just after). An instruction whose lanes reach several is reported in parts.
typedef struct {
  Actor actor;
  Space space;
  const Allocation *allocation; // for GLOBAL and CONSTANT
  const Variable *variable;     // for the others
  bool continues;               // a later part of the request that this callback was given last
  uint32_t size;                // bytes for each lane

  // Active lane l touches `size` bytes at `start + deltas[l]`, counted from the start of the
  // allocation or of the whole space. The lowest delta is 0, as are inactive lanes'.
  uint64_t start;
  const uint32_t *deltas;
  uint32_t span; // the highest delta plus `size`

  AccessLayout *layout; // the same lanes as runs, and their cost in sectors or wavefronts

  const uint8_t *memory; // the byte at `start`
  uint32_t lane_stride;  // in local memory, lane l has its own bytes l times this further on
  LaneMask changed;      // for an atomic, the lanes that wrote: all but failed compare-and-swaps

  // For a store, see access_stored_element.
  const void *values[MAX_ACCESS_ELEMENTS];
} Access;

// The low site->element_bytes bytes of the result are stored.
static inline uint64_t access_stored_element(const Access *access, int lane, int element) {
  if (access->actor.site->element_bytes == 8)
    return ((const uint64_t *)access->values[element])[lane];
  return ((const uint32_t *)access->values[element])[lane];
}

typedef enum {
  INVALID_OUT_OF_BOUNDS, // of `allocation` or `variable`
  INVALID_FREED,
  INVALID_MISALIGNED,
  INVALID_WILD,        // near nothing: null, a host pointer or an unset one
  INVALID_READ_ONLY,   // a write to constant memory or a parameter
  INVALID_WRONG_SPACE, // an atomic on local memory
} InvalidAccessKind;

// One lane's bad access: `actor.lanes` has one bit.
typedef struct {
  Actor actor;
  InvalidAccessKind kind;
  Space space;
  uint64_t address;
  uint32_t size;
  const Allocation *allocation; // what the address is in or near, if anything
  const Variable *variable;     // likewise
  int64_t offset;               // from the start of that
  uint64_t object_size;         // its size, also for dynamic shared memory

  // If true the kernel ends with a fault. If not, a store is dropped and a load gets poison.
  bool is_fatal;
} InvalidAccess;

// Lanes that have met at a warp-level instruction. They may have come from different sites.
typedef struct {
  Actor actor;          // all who met, and the site of the lowest
  LaneMask mask;        // as that lane named it
  LaneMask live;        // the warp's lanes that exist and have not exited
  LaneMask unnamed;     // lanes that ran it though their own mask leaves them out
  LaneMask missing;     // live lanes in the mask that can never come; the others go on without them
  LaneMask bad_sources; // lanes that shuffled from a lane which took no part, and got 0
  const uint64_t *values; // that the lanes brought
} WarpSync;

// An instruction that a traced warp has just run. A move of a constant into a register that
// nothing else writes is left out.
typedef struct {
  Actor actor;
  LaneMask guarded_off;                   // lanes that came to it, but that its guard turned off
  LaneMask selector;                      // for selp, the lanes that took the first input
  const uint8_t *source_lanes;            // for a shuffle, by lane
  const uint64_t (*operands)[WARP_LANES]; // for and, or and shifts, the two inputs; else NULL
} InstructionStep;

// What a card does without complaint, though it is seldom meant.
typedef enum {
  ODDITY_DIVISION_BY_ZERO, // of integers
  ODDITY_HEAP_IS_FULL,     // malloc returns NULL
  ODDITY_PRINTF_SIZE,      // %zu or %hhd
  ODDITY_PRINTF_STARS,     // %*.*f
  ODDITY_PRINTF_COUNT,     // more than 32 arguments
} Oddity;

typedef struct {
  uint64_t block;
  uint32_t barrier;
  uint32_t warps;   // bit w is set if warp w took part
  bool whole_block; // so did every warp that still runs
} BarrierOpening;

// Lanes of a warp are about to run these sites, one after another.
typedef struct {
  uint32_t warp;
  LaneMask lanes; // with those that a predicate will turn off
  uint32_t first_site, site_count;
} BasicBlockRun;

typedef struct {
  uint64_t executions; // by a warp
  uint64_t lanes;      // summed over those, without lanes that a predicate turned off
} SiteCount;

// An observer has state for the launch (AttachedObserver.state), for each worker and for each
// block. Any function may be NULL; without worker_begin or block_create, the state of the level
// above stands in.
typedef struct KernelObserver {
  // For one worker at a time. `now` stays up to date until worker_end.
  void *(*worker_begin)(void *launch, const EventOrder *now);
  // After the last block, from the launching thread, in the workers' order: the place to merge.
  void (*worker_end)(void *worker);

  // In a sampled launch, before each block: the first from `candidate` on that is to run, or the
  // number of blocks for none.
  uint64_t (*next_block)(void *launch, uint64_t candidate);

  // A block's state is used again for later blocks of its worker. block_end comes also for a block
  // that did not get to its end.
  void *(*block_create)(void *worker);
  void (*block_destroy)(void *block);
  void (*block_begin)(void *block, uint64_t index);
  void (*block_end)(void *block);

  void (*warp_begin)(void *block, const Actor *actor); // at site 0, which it may never run
  // The site is the warp's last store if some of these lanes made it, and else NULL.
  void (*lanes_exit)(void *block, const Actor *actor);
  void (*basic_block)(void *block, const BasicBlockRun *run);

  // Asked before block_begin. If false, the next three are not called for that block.
  bool (*wants_accesses)(void *block, uint64_t index);
  void (*access)(void *block, const Access *access); // global and shared memory
  void (*local_access)(void *block, const Access *access);
  // Also a kernel's parameter that is read through its address; the others are like literals.
  void (*constant_access)(void *block, const Access *access);
  void (*invalid_access)(void *block, const InvalidAccess *invalid);
  void (*oddity)(void *block, const Actor *actor, Oddity oddity);

  void (*fence)(void *block, const Actor *actor);
  void (*copy_step)(void *block, const Actor *actor, CopyStep step, uint64_t groups_left);
  void (*warp_sync)(void *block, const WarpSync *sync);
  // `waits` is false for bar.arrive.
  void (*barrier_arrive)(void *block, const Actor *actor, uint32_t barrier, bool waits);
  void (*barrier_open)(void *block, const BarrierOpening *opening);

  // Before and after each instruction of the warps that this observer traces.
  void (*before_step)(void *block, const Actor *actor);
  void (*step)(void *block, const InstructionStep *step);

  // The worker's last event. Of several workers' faults, the launch keeps the lowest block's.
  void (*fault)(void *block, const Fault *fault);
  // After every worker_end, by Site.index.
  void (*counts)(void *launch, const SiteCount *counts);
} KernelObserver;

// Starts or stops the observer's steps for the actor's warp, from the instruction being reported.
void observer_trace(const KernelObserver *observer, const Actor *actor, bool on);

// Stops the actor's warp, and with it the worker, before it begins another instruction; from
// before_step, before that very one. launch_resume then returns, and the next call goes on from
// there as if nothing had happened.
void observer_suspend(const Actor *actor);
