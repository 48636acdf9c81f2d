#include "common/emulator/observers/order.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

// Knowledge is keyed by block, and within it by thread, by warp or as a whole.
enum { WARP_PART = MAX_BLOCK_THREADS, WHOLE_PART = WARP_PART + MAX_BLOCK_WARPS, PART_BITS = 11 };

static uint64_t key_of(uint64_t block, uint32_t part) { return block << PART_BITS | part; }
static Time later(Time a, Time b) { return a > b ? a : b; }
static Time earlier(Time a, Time b) { return a < b ? a : b; }

// Stops at the end of time; the race check notices and says so.
static Time tick(Timeline *timeline) { return timeline->now += timeline->now != UINT32_MAX; }

void timeline_begin_launch(Timeline *timeline) { timeline->launch_start = tick(timeline); }

void timeline_end_launch(Timeline *timeline) {
  knowledge_table_free(&timeline->published);
  free(timeline->turns);
  *timeline = (Timeline){.now = timeline->now};
}

const Turn *timeline_turn_at(const Timeline *timeline, Time time) {
  size_t low = 0, high = timeline->turn_count;
  while (high - low > 1) {
    size_t middle = (low + high) / 2;
    if (timeline->turns[middle].start <= time)
      low = middle;
    else
      high = middle;
  }
  return &timeline->turns[low];
}

void timeline_begin_turn(Timeline *timeline, const BlockOrder *block) {
  Turn turn = {.block = block->index, .start = tick(timeline)};
  *APPEND(timeline->turns, timeline->turn_count) = turn;
}

void order_begin_block(Timeline *timeline, BlockOrder *block, uint64_t index) {
  block->index = index;
  timeline_begin_turn(timeline, block);
  block->start = block->met = timeline->now;
}

// Moves what single lanes know into what the whole block knows.
static void pool_knowledge(BlockOrder *block, bool keep) {
  if (!block->has_knowledge) return;
  Knowledge *last = NULL;
  for (WarpOrder *warp = block->warps; warp < block->warps + MAX_BLOCK_WARPS; warp++) {
    for (uint32_t lane = 0; lane < WARP_LANES && warp->has_knowledge; lane++) {
      if (keep && warp->known[lane] && warp->known[lane] != last) {
        knowledge_join(&block->known, warp->known[lane]);
        knowledge_drop(&last);
        last = knowledge_share(warp->known[lane]);
      }
      knowledge_drop(&warp->known[lane]);
    }
    warp->has_knowledge = false;
  }
  knowledge_drop(&last);
  block->has_knowledge = false;
}

void order_end_block(Timeline *timeline, BlockOrder *block) {
  Turn *turn = timeline_current_turn(timeline);
  if (turn->block == block->index) turn->ends_block = true;
  pool_knowledge(block, false);
  knowledge_drop(&block->known);
  knowledge_table_free(&block->published);
}

void order_free_block(BlockOrder *block) {
  for (uint32_t warp = 0; warp < MAX_BLOCK_WARPS; warp++) free(block->warps[warp].lanes_met);
}

static bool covers(const Knowledge *knowledge, uint64_t block, uint32_t thread, Time time) {
  return time < knowledge_time(knowledge, key_of(block, WHOLE_PART)) ||
         time < knowledge_time(knowledge, key_of(block, thread)) ||
         time < knowledge_time(knowledge, key_of(block, WARP_PART + thread / WARP_LANES));
}

bool order_is_known(const Timeline *timeline, const BlockOrder *block, uint32_t thread,
                    uint32_t other, Time time) {
  const WarpOrder *warp = &block->warps[thread / WARP_LANES];
  uint32_t lane = thread % WARP_LANES;
  if (order_is_own_time(timeline, block, time)) {
    if (other == thread || time < block->met) return true;
    if (other / WARP_LANES == thread / WARP_LANES &&
        (time < warp->met || (warp->lanes_met && time < warp->lanes_met[lane][other % WARP_LANES])))
      return true;
  }
  if (!block->known && !warp->known[lane]) return false;
  uint64_t other_block = timeline_turn_at(timeline, time)->block;
  return covers(block->known, other_block, other, time) ||
         covers(warp->known[lane], other_block, other, time);
}

// When threads meet after one of them has fenced, any of them may raise the flag for all.
void order_whole_barrier(Timeline *timeline, BlockOrder *block) {
  Time now = tick(timeline);
  for (Reach reach = 0; reach < REACH_COUNT; reach++)
    if (block->last_fence[reach] > block->met) block->fenced[reach] = now;
  block->met = now;
  pool_knowledge(block, true);
}

static void fence_lanes(WarpOrder *warp, LaneMask lanes, Reach reach, Time now) {
  for (LaneMask rest = lanes; rest; rest &= rest - 1) warp->fenced[reach][lowest_lane(rest)] = now;
}

static void gather(Knowledge **pooled, const WarpOrder *warp, LaneMask lanes) {
  const Knowledge *last = NULL;
  for (LaneMask rest = warp->has_knowledge ? lanes : 0; rest; rest &= rest - 1) {
    Knowledge *known = warp->known[lowest_lane(rest)];
    if (known != last) knowledge_join(pooled, known);
    last = known;
  }
}

// `pooled` includes all that these lanes knew.
static void hand_out(BlockOrder *block, WarpOrder *warp, LaneMask lanes, Knowledge *pooled) {
  if (!pooled) return;
  for (LaneMask rest = lanes; rest; rest &= rest - 1) {
    knowledge_drop(&warp->known[lowest_lane(rest)]);
    warp->known[lowest_lane(rest)] = knowledge_share(pooled);
  }
  warp->has_knowledge = block->has_knowledge = true;
}

void order_partial_barrier(Timeline *timeline, BlockOrder *block, uint32_t warps, uint32_t waiting,
                           const Time arrivals[MAX_BLOCK_WARPS]) {
  Time now = tick(timeline);
  Knowledge *pooled = NULL;
  for (uint32_t rest = warps; rest; rest &= rest - 1) {
    uint32_t warp = lowest_lane(rest);
    gather(&pooled, &block->warps[warp], ALL_LANES);
    knowledge_learn(&pooled, key_of(block->index, WARP_PART + warp),
                    includes_lane(waiting, warp) ? now : arrivals[warp]);
  }
  for (uint32_t rest = waiting; rest; rest &= rest - 1) {
    WarpOrder *warp = &block->warps[lowest_lane(rest)];
    hand_out(block, warp, ALL_LANES, pooled);
    warp->met = now;
    for (Reach reach = 0; reach < REACH_COUNT; reach++)
      if (block->last_fence[reach] > block->met) fence_lanes(warp, ALL_LANES, reach, now);
  }
  knowledge_drop(&pooled);
}

static void meet_in_part(WarpOrder *warp, LaneMask lanes, Time now) {
  if (!warp->lanes_met) warp->lanes_met = allocate(WARP_LANES, sizeof *warp->lanes_met);
  Time pooled[WARP_LANES] = {0};
  for (LaneMask rest = lanes; rest; rest &= rest - 1) {
    const Time *row = warp->lanes_met[lowest_lane(rest)];
    for (uint32_t lane = 0; lane < WARP_LANES; lane++)
      pooled[lane] = later(pooled[lane], row[lane]);
  }
  for (LaneMask rest = lanes; rest; rest &= rest - 1) pooled[lowest_lane(rest)] = now;
  for (LaneMask rest = lanes; rest; rest &= rest - 1)
    memcpy(warp->lanes_met[lowest_lane(rest)], pooled, sizeof pooled);
}

void order_warp_sync(Timeline *timeline, BlockOrder *block, uint32_t warp_index, LaneMask lanes) {
  WarpOrder *warp = &block->warps[warp_index];
  Time now = tick(timeline);
  for (Reach reach = 0; reach < REACH_COUNT; reach++)
    if (warp->last_fence[reach] > later(warp->met, block->met))
      fence_lanes(warp, lanes, reach, now);
  if (lanes == ALL_LANES)
    warp->met = now;
  else
    meet_in_part(warp, lanes, now);
  Knowledge *pooled = NULL;
  gather(&pooled, warp, lanes);
  hand_out(block, warp, lanes, pooled);
  knowledge_drop(&pooled);
}

void order_fence(Timeline *timeline, BlockOrder *block, uint32_t warp, LaneMask lanes,
                 Reach reach) {
  Time now = tick(timeline);
  for (Reach covered = 0; covered <= reach; covered++) {
    block->last_fence[covered] = block->warps[warp].last_fence[covered] = now;
    fence_lanes(&block->warps[warp], lanes, covered, now);
  }
  if (reach == REACH_DEVICE) timeline_current_turn(timeline)->last_fence = now;
}

// What `thread` knew when it fenced, as far as it may tell others.
static Knowledge *known_at_fence(const BlockOrder *block, uint32_t thread, Time fence) {
  const WarpOrder *warp = &block->warps[thread / WARP_LANES];
  uint32_t lane = thread % WARP_LANES;
  Knowledge *known = knowledge_share(block->known);
  knowledge_join(&known, warp->known[lane]);

  Time covered = earlier(block->met, fence);
  if (covered > block->start) knowledge_learn(&known, key_of(block->index, WHOLE_PART), covered);
  if (earlier(warp->met, fence) > covered) {
    covered = earlier(warp->met, fence);
    knowledge_learn(&known, key_of(block->index, WARP_PART + thread / WARP_LANES), covered);
  }
  for (uint32_t other = 0; other < WARP_LANES && warp->lanes_met; other++) {
    Time met = earlier(warp->lanes_met[lane][other], fence);
    if (met > covered) knowledge_learn(&known, key_of(block->index, thread - lane + other), met);
  }
  if (fence > covered) knowledge_learn(&known, key_of(block->index, thread), fence);
  return known;
}

static Time fence_time(const BlockOrder *block, uint32_t thread, Reach reach) {
  const WarpOrder *warp = &block->warps[thread / WARP_LANES];
  return later(block->fenced[reach], warp->fenced[reach][thread % WARP_LANES]);
}

static void publish(KnowledgeTable *table, uint64_t address, const BlockOrder *block,
                    uint32_t thread, Time fence) {
  Knowledge *known = known_at_fence(block, thread, fence);
  knowledge_table_join(table, address, known);
  knowledge_drop(&known);
}

void order_release(Timeline *timeline, BlockOrder *block, uint32_t thread, uint64_t address,
                   Reach reach) {
  Time wide = reach == REACH_DEVICE ? fence_time(block, thread, REACH_DEVICE) : 0;
  Time near = fence_time(block, thread, REACH_BLOCK);
  if (wide > block->start) publish(&timeline->published, address, block, thread, wide);
  if (near > later(wide, block->met)) publish(&block->published, address, block, thread, near);
}

void order_acquire(const Timeline *timeline, BlockOrder *block, uint32_t thread, uint64_t address) {
  WarpOrder *warp = &block->warps[thread / WARP_LANES];
  Knowledge **known = &warp->known[thread % WARP_LANES];
  knowledge_join(known, knowledge_table_get(&timeline->published, address));
  knowledge_join(known, knowledge_table_get(&block->published, address));
  if (*known) warp->has_knowledge = block->has_knowledge = true;
}
