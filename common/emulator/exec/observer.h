// The one interface through which checks and counters watch a kernel, a warp instruction at a time.
//
// Blocks start in index order. All calls for one block come from one worker thread, in the order
// in which things happen; workers run at the same time. A worker holds several blocks at once only
// when they wait for each other. A warp runs until it must wait, then the next one has its turn.
#pragma once

#include "common/emulator/exec/launch.h"

// The calls that a lane is inside, innermost first. Calls that were inlined are in the location.
enum { MAX_REPORTED_CALLS = 8 };
typedef struct {
  const Site *sites[MAX_REPORTED_CALLS];
  size_t count;
} CallChain;

// Who acts. Lane l of the warp is thread 32 * warp + l of its block.
typedef struct {
  void *block; // what block_begin returned
  const Site *site;
  uint32_t warp;
  LaneMask lanes;
  struct Warp *state; // private to the interpreter
} Actor;

CallChain observer_call_chain(const Actor *actor, int lane);

typedef enum {
  SHAPE_SCATTERED,
  SHAPE_UNIFORM,    // every active lane has the same address
  SHAPE_CONTIGUOUS, // the active lanes are neighbours, and each starts where the last one ended
} AccessShape;

// Aligned accesses within the bounds of one allocation or shared variable, reported just before
// they happen (an atomic: just after). Local, constant and parameter accesses are not reported. An
// instruction whose lanes reach several allocations or variables is reported in parts.
typedef struct {
  Actor actor;
  Space space;                  // GLOBAL or SHARED
  const Allocation *allocation; // for GLOBAL
  const Variable *variable;     // for SHARED
  bool continues;               // a later part of the request that was reported last
  uint32_t size;                // bytes for each lane

  // Active lane l touches `size` bytes at `start + deltas[l]`, counted from the start of the
  // allocation or of the block's shared memory. The lowest delta is 0, as are inactive lanes'.
  uint64_t start;
  const uint32_t *deltas;
  uint32_t span; // the highest delta plus `size`
  AccessShape shape;

  // Within a launch and a worker, accesses with equal numbers have equal lanes, deltas and size.
  uint64_t pattern;

  const uint8_t *memory; // the byte at `start`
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
} WarpSync;

// An instruction that a traced warp has just run. A move of a constant into a register that
// nothing else writes is left out.
typedef struct {
  Actor actor;
  LaneMask guarded_off;            // lanes that came to it, but that its guard turned off
  LaneMask selector;               // for selp, the lanes that took the first input
  const uint8_t *source_lanes;     // for a shuffle, by lane
  const uint64_t *local_addresses; // for an access to local memory, its offset by lane; else NULL
} InstructionStep;

// Starts or stops calls of `step` for the actor's warp, from the instruction being reported.
void observer_trace(const Actor *actor, bool on);

typedef struct {
  uint64_t executions; // by a warp
  uint64_t lanes;      // summed over those, without lanes that a predicate turned off
} SiteCount;

// Any function may be NULL.
typedef struct Observer {
  void *context;

  // `worker` is below launch_worker_limit(). block_end comes also for a block that a fault ended.
  void *(*block_begin)(void *context, uint32_t worker, uint64_t block_index);
  void (*block_end)(void *context, void *block);

  void (*warp_begin)(void *context, const Actor *actor); // at site 0, which it may never run
  void (*access)(void *context, const Access *access);
  void (*invalid_access)(void *context, const InvalidAccess *invalid);
  void (*fence)(void *context, const Actor *actor);
  void (*copy_step)(void *context, const Actor *actor, CopyStep step, uint64_t groups_left);
  void (*warp_sync)(void *context, const WarpSync *sync);
  void (*step)(void *context, const InstructionStep *step);

  // `waits` is false for bar.arrive.
  void (*barrier_arrive)(void *context, const Actor *actor, uint32_t barrier, bool waits);
  // Bit w of `warps` is set if warp w took part. `whole_block`: so did every warp that still runs.
  void (*barrier_open)(void *context, void *block, uint32_t barrier, uint32_t warps,
                       bool whole_block);

  // Called once each, from the launching thread, after the last block.
  void (*fault)(void *context, const Fault *fault);
  void (*counts)(void *context, const SiteCount *counts); // by Site.index
} Observer;
