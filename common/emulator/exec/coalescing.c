#include "common/emulator/exec/coalescing.h"

#include <string.h>

enum { BANKS = 32, WAVEFRONT_BYTES = BANKS * WORD_BYTES };

// A set of at most 32 numbers.
enum { SET_SLOT_BITS = 6 };
typedef struct {
  uint64_t occupied;
  uint32_t slots[1 << SET_SLOT_BITS];
} SmallSet;

// True if `value` is new.
static bool set_add(SmallSet *set, uint32_t value) {
  uint32_t slot = value * 0x9e3779b1u >> (32 - SET_SLOT_BITS);
  for (; set->occupied >> slot & 1; slot = (slot + 1) % (1 << SET_SLOT_BITS))
    if (set->slots[slot] == value) return false;
  set->occupied |= UINT64_C(1) << slot;
  set->slots[slot] = value;
  return true;
}

// How many different aligned units of 2^shift bytes the lanes start in.
static uint32_t count_units(const AccessLayout *layout, uint32_t start, uint32_t shift) {
  SmallSet seen;
  seen.occupied = 0;
  uint32_t count = 0;
  EACH_BIT (lane, layout->lanes) count += set_add(&seen, (start + layout->deltas[lane]) >> shift);
  return count;
}

static bool cover_the_same(Run a, Run b) { return a.delta == b.delta && a.bytes == b.bytes; }

static uint32_t drop_repeats(Run *runs, uint32_t count) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (kept >= 2 && cover_the_same(runs[i], runs[kept - 1]) &&
        cover_the_same(runs[i], runs[kept - 2]))
      kept--;
    runs[kept++] = runs[i];
  }
  return kept;
}

uint32_t layout_find_runs(LaneMask lanes, const uint32_t deltas[WARP_LANES], uint32_t size,
                          SiteKind kind, Run runs[WARP_LANES]) {
  uint32_t count = 0;
  EACH_BIT (lane, lanes) {
    if (!count || !includes_lane(lanes, lane - 1) || deltas[lane] != deltas[lane - 1] + size)
      runs[count++] = (Run){.delta = deltas[lane], .first_lane = (uint8_t)lane};
    runs[count - 1].bytes += (uint16_t)size;
    runs[count - 1].lane_count++;
  }
  return kind == SITE_LOAD ? drop_repeats(runs, count) : count;
}

void layout_update(AccessLayout *layout, LaneMask lanes, const uint32_t deltas[WARP_LANES],
                   uint32_t size, SiteKind kind) {
  if (layout->lanes == lanes && memcmp(layout->deltas, deltas, sizeof layout->deltas) == 0) return;
  layout->lanes = lanes;
  layout->size = size;
  memcpy(layout->deltas, deltas, sizeof layout->deltas);
  layout->run_count = layout_find_runs(lanes, deltas, size, kind, layout->runs);
  layout->lane_count = lane_count(layout->lanes);
  layout->distinct_count = layout->run_count == 1 ? layout->lane_count : count_units(layout, 0, 0);
  memset(layout->sectors, 0, sizeof layout->sectors);
  memset(layout->wavefronts, 0, sizeof layout->wavefronts);
}

// Accesses are aligned and at most a sector wide, so each lane lies in one sector.
Cost layout_sectors(AccessLayout *layout, uint64_t start) {
  Cost *cost = &layout->sectors[start % SECTOR_BYTES];
  if (cost->cost) return *cost;
  cost->cost = (uint16_t)count_units(layout, start % SECTOR_BYTES, __builtin_ctz(SECTOR_BYTES));
  cost->ideal = (uint16_t)((layout->distinct_count * layout->size - 1) / SECTOR_BYTES + 1);
  return *cost;
}

// Whether every lane wants the same address as the lane `distance` away, where both are active.
static bool lanes_pair_up(const AccessLayout *layout, uint32_t distance) {
  EACH_BIT (lane, layout->lanes) {
    uint32_t partner = lane ^ distance;
    if (includes_lane(layout->lanes, partner) && layout->deltas[lane] != layout->deltas[partner])
      return false;
  }
  return true;
}

// The most words that these lanes ask of one bank. A wide access is aligned, so the bank
// of its first word stands for the rest.
static uint32_t deepest_bank(const AccessLayout *layout, uint32_t start, LaneMask lanes,
                             bool merges) {
  SmallSet seen;
  seen.occupied = 0;
  uint8_t depths[BANKS] = {0};
  uint32_t deepest = 0;
  EACH_BIT (lane, lanes) {
    uint32_t word = (start + layout->deltas[lane]) / WORD_BYTES;
    if ((!merges || set_add(&seen, word)) && ++depths[word % BANKS] > deepest) deepest++;
  }
  return deepest;
}

// A wavefront carries 128 bytes, so wide requests are served a half or a quarter of a warp at a
// time. A load whose lanes pair up on the same addresses needs half the room.
Cost layout_wavefronts(AccessLayout *layout, uint64_t start, SiteKind kind, bool merges) {
  Cost *cost = &layout->wavefronts[start % WORD_BYTES];
  if (cost->cost) return *cost;
  uint32_t group = layout->size <= WORD_BYTES ? WARP_LANES : WAVEFRONT_BYTES / layout->size;
  if (group < WARP_LANES && kind == SITE_LOAD &&
      (lanes_pair_up(layout, 1) || lanes_pair_up(layout, 2)))
    group *= 2;
  for (uint32_t first = 0; first < WARP_LANES; first += group) {
    LaneMask lanes = layout->lanes & (ALL_LANES >> (WARP_LANES - group)) << first;
    cost->cost += (uint16_t)deepest_bank(layout, start % WORD_BYTES, lanes, merges);
    if (lanes) cost->ideal++;
  }
  return *cost;
}
