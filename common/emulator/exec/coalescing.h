// How the lanes of one request lie in memory, and what that costs. Most instructions repeat their
// layout at a new start, so each site keeps its last one.
#pragma once

#include "common/emulator/ir/kernel.h"
#include "common/emulator/ir/lane_mask.h"

enum { SECTOR_BYTES = 32, WORD_BYTES = 4 };

// Neighbouring lanes, each of which starts where the last one ended.
typedef struct {
  uint32_t delta;
  uint16_t bytes;
  uint8_t first_lane, lane_count;
} Run;

typedef struct {
  uint16_t cost, ideal; // sectors or wavefronts; a cost of 0 has not been worked out yet
} Cost;

typedef struct {
  uint64_t pattern; // private to the interpreter
  LaneMask lanes;
  uint32_t size;
  uint32_t deltas[WARP_LANES];

  Run runs[WARP_LANES];
  uint32_t run_count;
  uint32_t lane_count, distinct_count; // of lanes, and of different addresses

  Cost sectors[SECTOR_BYTES], wavefronts[WORD_BYTES]; // by the start's place in a sector or a word
} AccessLayout;

// Makes `layout`, which starts zeroed, that of another request of the same site.
void layout_update(AccessLayout *layout, LaneMask lanes, const uint32_t deltas[WARP_LANES],
                   uint32_t size, SiteKind kind);

// Of many neighbours that load the same bytes, the first and the last stand for all.
uint32_t layout_find_runs(LaneMask lanes, const uint32_t deltas[WARP_LANES], uint32_t size,
                          SiteKind kind, Run runs[WARP_LANES]);

Cost layout_sectors(AccessLayout *layout, uint64_t start);
// `merges` tells whether lanes that want the same word are served together, as all but atomics are.
Cost layout_wavefronts(AccessLayout *layout, uint64_t start, SiteKind kind, bool merges);
