#include "common/emulator/observers/shared/order.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

// A vector clock is keyed by block, and within it by thread, by warp or as a whole.
enum { WARP_PART = MAX_BLOCK_THREADS, WHOLE_PART = WARP_PART + MAX_BLOCK_WARPS, PART_BITS = 11 };

static uint64_t key_of(uint64_t block, uint32_t part) { return block << PART_BITS | part; }
static Time later(Time a, Time b) { return a > b ? a : b; }
static Time earlier(Time a, Time b) { return a < b ? a : b; }

// Stops at the end of time; the race check notices and says so.
static Time tick(LogicalClock *clock) { return clock->now += clock->now != UINT32_MAX; }

void clock_begin_launch(LogicalClock *clock) { clock->launch_start = tick(clock); }

void clock_end_launch(LogicalClock *clock) {
  clock_table_free(&clock->published);
  free(clock->turns);
  *clock = (LogicalClock){.now = clock->now};
}

const Turn *clock_turn_at(const LogicalClock *clock, Time time) {
  size_t low = 0, high = clock->turn_count;
  while (high - low > 1) {
    size_t middle = (low + high) / 2;
    if (clock->turns[middle].start <= time)
      low = middle;
    else
      high = middle;
  }
  return &clock->turns[low];
}

void clock_begin_turn(LogicalClock *clock, const BlockOrder *block) {
  Turn turn = {.block = block->index, .start = tick(clock)};
  *APPEND(clock->turns, clock->turn_count) = turn;
}

void order_begin_block(LogicalClock *clock, BlockOrder *block, uint64_t index) {
  block->index = index;
  clock_begin_turn(clock, block);
  block->start = block->met = clock->now;
}

// Moves what single lanes know into what the whole block knows.
static void pool_clocks(BlockOrder *block, bool keep) {
  if (!block->has_clocks) return;
  VectorClock *last = NULL;
  for (WarpOrder *warp = block->warps; warp < block->warps + MAX_BLOCK_WARPS; warp++) {
    for (uint32_t lane = 0; lane < WARP_LANES && warp->has_clocks; lane++) {
      if (keep && warp->known[lane] && warp->known[lane] != last) {
        vector_clock_join(&block->known, warp->known[lane]);
        vector_clock_drop(&last);
        last = vector_clock_share(warp->known[lane]);
      }
      vector_clock_drop(&warp->known[lane]);
    }
    warp->has_clocks = false;
  }
  vector_clock_drop(&last);
  block->has_clocks = false;
}

void order_end_block(LogicalClock *clock, BlockOrder *block) {
  Turn *turn = clock_current_turn(clock);
  if (turn->block == block->index) turn->ends_block = true;
  pool_clocks(block, false);
  vector_clock_drop(&block->known);
  clock_table_free(&block->published);
}

void order_free_block(BlockOrder *block) {
  for (uint32_t warp = 0; warp < MAX_BLOCK_WARPS; warp++) free(block->warps[warp].lanes_met);
}

static bool covers(const VectorClock *clock, uint64_t block, uint32_t thread, Time time) {
  return time < vector_clock_time(clock, key_of(block, WHOLE_PART)) ||
         time < vector_clock_time(clock, key_of(block, thread)) ||
         time < vector_clock_time(clock, key_of(block, WARP_PART + thread / WARP_LANES));
}

bool order_is_known(const LogicalClock *clock, const BlockOrder *block, uint32_t thread,
                    uint32_t other, Time time) {
  const WarpOrder *warp = &block->warps[thread / WARP_LANES];
  uint32_t lane = thread % WARP_LANES;
  if (order_is_own_time(clock, block, time)) {
    if (other == thread || time < block->met) return true;
    if (other / WARP_LANES == thread / WARP_LANES &&
        (time < warp->met || (warp->lanes_met && time < warp->lanes_met[lane][other % WARP_LANES])))
      return true;
  }
  if (!block->known && !warp->known[lane]) return false;
  uint64_t other_block = clock_turn_at(clock, time)->block;
  return covers(block->known, other_block, other, time) ||
         covers(warp->known[lane], other_block, other, time);
}

// When threads meet after one of them has fenced, any of them may raise the flag for all.
void order_whole_barrier(LogicalClock *clock, BlockOrder *block) {
  Time now = tick(clock);
  for (Reach reach = 0; reach < REACH_COUNT; reach++)
    if (block->last_fence[reach] > block->met) block->fenced[reach] = now;
  block->met = now;
  pool_clocks(block, true);
}

static void fence_lanes(WarpOrder *warp, LaneMask lanes, Reach reach, Time now) {
  EACH_BIT (lane, lanes) warp->fenced[reach][lane] = now;
}

static void gather(VectorClock **pooled, const WarpOrder *warp, LaneMask lanes) {
  const VectorClock *last = NULL;
  EACH_BIT (lane, warp->has_clocks ? lanes : 0) {
    VectorClock *known = warp->known[lane];
    if (known != last) vector_clock_join(pooled, known);
    last = known;
  }
}

// `pooled` includes all that these lanes knew.
static void hand_out(BlockOrder *block, WarpOrder *warp, LaneMask lanes, VectorClock *pooled) {
  if (!pooled) return;
  EACH_BIT (lane, lanes) {
    vector_clock_drop(&warp->known[lane]);
    warp->known[lane] = vector_clock_share(pooled);
  }
  warp->has_clocks = block->has_clocks = true;
}

void order_partial_barrier(LogicalClock *clock, BlockOrder *block, uint32_t warps, uint32_t waiting,
                           const Time arrivals[MAX_BLOCK_WARPS]) {
  Time now = tick(clock);
  VectorClock *pooled = NULL;
  EACH_BIT (index, warps) {
    gather(&pooled, &block->warps[index], ALL_LANES);
    vector_clock_advance(&pooled, key_of(block->index, WARP_PART + index),
                         includes_lane(waiting, index) ? now : arrivals[index]);
  }
  EACH_BIT (index, waiting) {
    WarpOrder *warp = &block->warps[index];
    hand_out(block, warp, ALL_LANES, pooled);
    warp->met = now;
    for (Reach reach = 0; reach < REACH_COUNT; reach++)
      if (block->last_fence[reach] > block->met) fence_lanes(warp, ALL_LANES, reach, now);
  }
  vector_clock_drop(&pooled);
}

static void meet_in_part(WarpOrder *warp, LaneMask lanes, Time now) {
  if (!warp->lanes_met) warp->lanes_met = allocate(WARP_LANES, sizeof *warp->lanes_met);
  Time pooled[WARP_LANES] = {0};
  EACH_BIT (lane, lanes) {
    const Time *row = warp->lanes_met[lane];
    for (uint32_t other = 0; other < WARP_LANES; other++)
      pooled[other] = later(pooled[other], row[other]);
  }
  EACH_BIT (lane, lanes) pooled[lane] = now;
  EACH_BIT (lane, lanes) memcpy(warp->lanes_met[lane], pooled, sizeof pooled);
}

void order_warp_sync(LogicalClock *clock, BlockOrder *block, uint32_t warp_index, LaneMask lanes) {
  WarpOrder *warp = &block->warps[warp_index];
  Time now = tick(clock);
  for (Reach reach = 0; reach < REACH_COUNT; reach++)
    if (warp->last_fence[reach] > later(warp->met, block->met))
      fence_lanes(warp, lanes, reach, now);
  if (lanes == ALL_LANES)
    warp->met = now;
  else
    meet_in_part(warp, lanes, now);
  VectorClock *pooled = NULL;
  gather(&pooled, warp, lanes);
  hand_out(block, warp, lanes, pooled);
  vector_clock_drop(&pooled);
}

void order_fence(LogicalClock *clock, BlockOrder *block, uint32_t warp, LaneMask lanes,
                 Reach reach) {
  Time now = tick(clock);
  for (Reach covered = 0; covered <= reach; covered++) {
    block->last_fence[covered] = block->warps[warp].last_fence[covered] = now;
    fence_lanes(&block->warps[warp], lanes, covered, now);
  }
  if (reach == REACH_DEVICE) clock_current_turn(clock)->last_fence = now;
}

// What `thread` knew when it fenced, as far as it may tell others.
static VectorClock *known_at_fence(const BlockOrder *block, uint32_t thread, Time fence) {
  const WarpOrder *warp = &block->warps[thread / WARP_LANES];
  uint32_t lane = thread % WARP_LANES;
  VectorClock *known = vector_clock_share(block->known);
  vector_clock_join(&known, warp->known[lane]);

  Time covered = earlier(block->met, fence);
  if (covered > block->start)
    vector_clock_advance(&known, key_of(block->index, WHOLE_PART), covered);
  if (earlier(warp->met, fence) > covered) {
    covered = earlier(warp->met, fence);
    vector_clock_advance(&known, key_of(block->index, WARP_PART + thread / WARP_LANES), covered);
  }
  for (uint32_t other = 0; other < WARP_LANES && warp->lanes_met; other++) {
    Time met = earlier(warp->lanes_met[lane][other], fence);
    if (met > covered)
      vector_clock_advance(&known, key_of(block->index, thread - lane + other), met);
  }
  if (fence > covered) vector_clock_advance(&known, key_of(block->index, thread), fence);
  return known;
}

static Time fence_time(const BlockOrder *block, uint32_t thread, Reach reach) {
  const WarpOrder *warp = &block->warps[thread / WARP_LANES];
  return later(block->fenced[reach], warp->fenced[reach][thread % WARP_LANES]);
}

static void publish(ClockTable *table, uint64_t address, const BlockOrder *block, uint32_t thread,
                    Time fence) {
  VectorClock *known = known_at_fence(block, thread, fence);
  clock_table_join(table, address, known);
  vector_clock_drop(&known);
}

void order_release(LogicalClock *clock, BlockOrder *block, uint32_t thread, uint64_t address,
                   Reach reach) {
  Time wide = reach == REACH_DEVICE ? fence_time(block, thread, REACH_DEVICE) : 0;
  Time near = fence_time(block, thread, REACH_BLOCK);
  if (wide > block->start) publish(&clock->published, address, block, thread, wide);
  if (near > later(wide, block->met)) publish(&block->published, address, block, thread, near);
}

void order_acquire(const LogicalClock *clock, BlockOrder *block, uint32_t thread,
                   uint64_t address) {
  WarpOrder *warp = &block->warps[thread / WARP_LANES];
  VectorClock **known = &warp->known[thread % WARP_LANES];
  vector_clock_join(known, clock_table_get(&clock->published, address));
  vector_clock_join(known, clock_table_get(&block->published, address));
  if (*known) warp->has_clocks = block->has_clocks = true;
}
