// Happens-before within one launch.
//
// A worker runs one block at a time, so one counter can date all it does: it ticks whenever threads
// synchronise or another block takes its turn. A thread knows that another's access is over if the
// access is older than a time at which the two met. For barriers and whole warps that is a single
// number; only flags and locks need more (vector_clock.h).
#pragma once

#include <stddef.h>

#include "common/emulator/ir/lane_mask.h"
#include "common/emulator/observers/shared/vector_clock.h"

typedef uint32_t Time;

// A stretch of time in which one block ran.
typedef struct {
  uint64_t block;
  Time start;
  Time last_fence; // that other blocks can rely on
  bool ends_block;
} Turn;

typedef struct {
  Time now, launch_start;
  Turn *turns;
  size_t turn_count;
  ClockTable published; // what acquiring each global address teaches
} LogicalClock;

// A fence reaches the block, or also the rest of the device.
typedef enum { REACH_BLOCK, REACH_DEVICE, REACH_COUNT } Reach;

typedef struct {
  Time met;                      // when the whole warp last synchronised
  Time (*lanes_met)[WARP_LANES]; // [a][b]: a knows of b until then. NULL until part of a warp meets
  Time last_fence[REACH_COUNT];
  Time fenced[REACH_COUNT][WARP_LANES]; // a lane's flags publish what it knew at this time
  VectorClock *known[WARP_LANES];
  bool has_clocks;
} WarpOrder;

// Times left from an earlier block are older than `start`, and so mean nothing: a BlockOrder is
// zeroed once and then reused.
typedef struct {
  uint64_t index;
  Time start;
  Time met; // the last barrier of the whole block, or the start
  Time last_fence[REACH_COUNT], fenced[REACH_COUNT];
  VectorClock *known;
  bool has_clocks;      // some lane has a vector clock of its own
  ClockTable published; // for this block's eyes only
  WarpOrder warps[MAX_BLOCK_WARPS];
} BlockOrder;

void clock_begin_launch(LogicalClock *clock);
void clock_end_launch(LogicalClock *clock);

// The turn in which something of this launch happened.
const Turn *clock_turn_at(const LogicalClock *clock, Time time);
void clock_begin_turn(LogicalClock *clock, const BlockOrder *block);

static inline Turn *clock_current_turn(const LogicalClock *clock) {
  return &clock->turns[clock->turn_count - 1];
}

void order_begin_block(LogicalClock *clock, BlockOrder *block, uint64_t index);
void order_end_block(LogicalClock *clock, BlockOrder *block);
void order_free_block(BlockOrder *block);

// The rest concern the block whose turn it is.

static inline bool order_is_own_time(const LogicalClock *clock, const BlockOrder *block,
                                     Time time) {
  if (time < block->start) return false;
  return time >= clock_current_turn(clock)->start ||
         clock_turn_at(clock, time)->block == block->index;
}

// Whether `thread` knows that what thread `other` of some block did at `time` is over.
bool order_is_known(const LogicalClock *clock, const BlockOrder *block, uint32_t thread,
                    uint32_t other, Time time);

void order_whole_barrier(LogicalClock *clock, BlockOrder *block);

// A barrier of some warps, each of which arrived at `arrivals[warp]`. Only `waiting` learn from it.
void order_partial_barrier(LogicalClock *clock, BlockOrder *block, uint32_t warps, uint32_t waiting,
                           const Time arrivals[MAX_BLOCK_WARPS]);
void order_warp_sync(LogicalClock *clock, BlockOrder *block, uint32_t warp, LaneMask lanes);
void order_fence(LogicalClock *clock, BlockOrder *block, uint32_t warp, LaneMask lanes,
                 Reach reach);

// Whether an atomic or volatile write by this block could publish anything.
static inline bool order_has_fenced(const BlockOrder *block) {
  return block->last_fence[REACH_BLOCK] > block->start;
}

// Whether an atomic or volatile read by this block could learn anything.
static inline bool order_has_news(const LogicalClock *clock, const BlockOrder *block) {
  return clock->published.count || block->published.count;
}

// A flag is written or read. An offset in shared memory serves as its address.
void order_release(LogicalClock *clock, BlockOrder *block, uint32_t thread, uint64_t address,
                   Reach reach);
void order_acquire(const LogicalClock *clock, BlockOrder *block, uint32_t thread, uint64_t address);
