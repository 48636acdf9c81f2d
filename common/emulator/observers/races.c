#include "common/emulator/observers/races.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/emulator/observers/bitmap.h"
#include "common/emulator/observers/flags.h"
#include "common/emulator/observers/race_verdict.h"

// One request on its way through the shadow.
typedef struct {
  Watch *watch;
  const BlockOrder *order;
  Shadow shadow;
  const Request *request; // NULL for a noted load, which is known to conflict with nothing
  const Site *site;
  Stamp stamp; // of the warp's lane 0
  uint32_t size;
  bool agrees_with_itself; // its visits cannot race with each other, and reveal nothing
} Pass;

static bool is_live(const Pass *pass, Stamp stamp) {
  return stamp_time(stamp) >= pass->shadow.floor;
}

static const Site *site_of(const Pass *pass, Stamp stamp) {
  return &pass->shadow.sites[stamp_site(stamp)];
}

static inline Apart how_far_apart(const Pass *pass, Stamp earlier, Stamp now) {
  Time time = stamp_time(earlier);
  if (!order_is_own_time(pass->watch->timeline, pass->order, time)) return APART_BLOCKS;
  uint32_t differing = stamp_thread(earlier ^ now);
  if (time < pass->order->met || !differing) return APART_NOT;
  if (differing >= WARP_LANES) return APART_WARPS;
  return time < pass->order->warps[stamp_thread(now) / WARP_LANES].met ? APART_NOT : APART_LANES;
}

// What an earlier visit is worth keeping beside this one: more, the fewer accesses it could be
// ordered with.
static inline Apart worth(const Pass *pass, Stamp earlier, Stamp now) {
  return is_live(pass, earlier) ? how_far_apart(pass, earlier, now) : APART_NOT;
}

static inline void record_visit(const Pass *pass, Cell *cell, Stamp now) {
  Apart latest = worth(pass, cell->latest, now);
  if (latest && latest >= worth(pass, cell->distant, now)) cell->distant = cell->latest;
  cell->latest = now;
}

static inline bool has_other_width(const Pass *pass, Stamp earlier) {
  return is_live(pass, earlier) && site_access_bytes(site_of(pass, earlier)) != pass->size;
}

// Lane for lane, a whole sector's earlier access is ordered before this one.
static inline bool precedes_sector(const Pass *pass, Stamp earlier, Stamp now) {
  if (!is_live(pass, earlier)) return true;
  if (how_far_apart(pass, earlier, now) != APART_NOT) return false;
  return !has_other_width(pass, earlier) || stamp_time(earlier) < pass->order->met;
}

// The common case: plain neighbouring lanes cover a sector that is not split. Fails, and changes
// nothing that matters, if the lanes must be looked at one by one.
static inline bool touch_sector(const Pass *pass, Cell *sector, Stamp now) {
  if (stamp_site(sector->store) >= SPLIT_IN_WORDS) {
    if (is_live(pass, sector->store)) return false;
    *sector = (Cell){0};
  }
  if (!precedes_sector(pass, sector->store, now)) return false;
  if (pass->site->kind == SITE_LOAD) {
    if (has_other_width(pass, sector->latest)) return false;
    record_visit(pass, sector, now);
    return true;
  }
  if (!precedes_sector(pass, sector->latest, now) || !precedes_sector(pass, sector->distant, now))
    return false;
  *sector = (Cell){.store = now};
  return true;
}

// One lane's access to the bytes of one cell.
typedef struct {
  uint32_t lane;
  uint64_t offset;
  uint32_t bytes;
} Piece;

static uint8_t stored_byte(const Access *access, uint32_t lane, uint64_t offset) {
  uint32_t byte = (uint32_t)(offset - access->start - access->deltas[lane]);
  uint32_t width = access->actor.site->element_bytes;
  return (uint8_t)(access_stored_element(access, (int)lane, (int)(byte / width)) >>
                   byte % width * 8);
}

// Memory does not yet hold what other lanes of this very request store.
static bool stores_the_same(const Pass *pass, const Piece *piece, Stamp earlier) {
  const Access *access = pass->request->access;
  uint32_t other = stamp_thread(earlier) % WARP_LANES;
  bool is_sibling = (earlier & ~STAMP_SHARED_VALUE) == pass->stamp + other && other < piece->lane &&
                    includes_lane(access->actor.lanes, other) &&
                    access->deltas[other] == access->deltas[piece->lane];
  for (uint64_t offset = piece->offset; offset < piece->offset + piece->bytes; offset++) {
    uint8_t there =
        is_sibling ? stored_byte(access, other, offset) : access->memory[offset - access->start];
    if (there != stored_byte(access, piece->lane, offset)) return false;
  }
  return true;
}

static inline Apart unordered_by(const Pass *pass, Stamp earlier, Stamp now) {
  if (!is_live(pass, earlier)) return APART_NOT;
  Apart apart = how_far_apart(pass, earlier, now);
  if (apart == APART_NOT || order_is_known(pass->watch->timeline, pass->order, stamp_thread(now),
                                           stamp_thread(earlier), stamp_time(earlier)))
    return APART_NOT;
  return apart;
}

// Returns whether the two accesses are unordered on purpose, as a flag's are.
static bool judge(const Pass *pass, const Piece *piece, Stamp earlier, Apart apart,
                  bool same_value) {
  Conflict conflict = {pass->request, piece->lane, piece->offset, earlier, apart, same_value};
  return !race_judge(pass->watch, &conflict);
}

static void store_to_cell(const Pass *pass, Cell *cell, const Piece *piece, Stamp now) {
  Apart apart = unordered_by(pass, cell->store, now);
  bool same_value = apart && site_of(pass, cell->store)->kind == SITE_STORE &&
                    stores_the_same(pass, piece, cell->store);
  if (apart) judge(pass, piece, cell->store, apart, same_value);
  const Stamp visits[] = {cell->latest, cell->distant};
  for (size_t i = 0; i < COUNT_OF(visits); i++) {
    apart = unordered_by(pass, visits[i], now);
    if (apart)
      judge(pass, piece, visits[i], apart,
            same_value && site_of(pass, visits[i])->kind == SITE_LOAD);
  }
  *cell = (Cell){.store = now | (same_value ? STAMP_SHARED_VALUE : 0)};
}

static inline bool can_conflict(const Pass *pass, Stamp visit) {
  if (!is_live(pass, visit)) return false;
  const Site *site = site_of(pass, visit);
  if (site->kind != pass->site->kind) return true;
  return site->kind == SITE_ATOMIC &&
         (site->scope == SCOPE_BLOCK || pass->site->scope == SCOPE_BLOCK);
}

// A thread that has seen the value of a flag or a ticket knows that those writes are over, and may
// go on to reset it with a plain store. So they are forgotten.
static void visit_cell(const Pass *pass, Cell *cell, const Piece *piece, Stamp now) {
  const SiteFacts *facts = pass->request->facts;
  bool observes = facts->strength != STRENGTH_PLAIN && facts->is_used;
  Apart apart = can_conflict(pass, cell->store) ? unordered_by(pass, cell->store, now) : APART_NOT;
  bool same_value = cell->store & STAMP_SHARED_VALUE && pass->site->kind == SITE_LOAD;
  if (apart && judge(pass, piece, cell->store, apart, same_value) && observes) cell->store = 0;

  Stamp *visits[] = {&cell->distant, &cell->latest}; // oldest first
  for (size_t i = 0; i < COUNT_OF(visits); i++) {
    Stamp visit = *visits[i];
    if (!is_live(pass, visit)) continue;
    SiteKind kind = site_of(pass, visit)->kind;
    apart = can_conflict(pass, visit) ? unordered_by(pass, visit, now) : APART_NOT;
    if (apart) judge(pass, piece, visit, apart, false);
    if (observes && kind == SITE_ATOMIC) {
      *visits[i] = 0;
    } else if (!apart && kind != pass->site->kind) {
      // Whatever races with the store races with this visit or the present one, so it can go.
      cell->store = visit;
      *visits[i] = 0;
    }
  }
  record_visit(pass, cell, now);
}

// The common case of a histogram or a gather: the cell has seen nothing but this instruction.
static inline bool only_repeats(const Pass *pass, const Cell *cell) {
  uint32_t site = stamp_site(pass->stamp);
  return pass->agrees_with_itself && !is_live(pass, cell->store) &&
         (stamp_site(cell->latest) == site || !is_live(pass, cell->latest)) &&
         (stamp_site(cell->distant) == site || !is_live(pass, cell->distant));
}

static void touch_lane(const Pass *pass, uint32_t lane, uint64_t offset) {
  Cell *sector = &pass->shadow.sectors[offset / SECTOR_BYTES];
  uint32_t wanted = pass->size < WORD_BYTES ? 1 : WORD_BYTES;
  if (shadow_cell_bytes(&pass->shadow, sector) > wanted &&
      !shadow_split(&pass->shadow, sector, wanted)) {
    pass->watch->races_overflowed = true;
    return;
  }
  Piece piece = {lane, offset, shadow_cell_bytes(&pass->shadow, sector)};
  Cell *cell = &sector->parts[offset % SECTOR_BYTES >> __builtin_ctz(piece.bytes)];
  for (; piece.offset < offset + pass->size; piece.offset += piece.bytes, cell++) {
    if (!pass->request || only_repeats(pass, cell))
      record_visit(pass, cell, pass->stamp + lane);
    else if (pass->site->kind == SITE_STORE)
      store_to_cell(pass, cell, &piece, pass->stamp + lane);
    else
      visit_cell(pass, cell, &piece, pass->stamp + lane);
  }
}

static void touch_runs(const Pass *pass, uint64_t start, const Run *runs, uint32_t run_count) {
  bool is_plain = !pass->request || pass->request->facts->strength == STRENGTH_PLAIN;
  uint32_t sector_lanes = SECTOR_BYTES >> __builtin_ctz(pass->size);
  for (const Run *run = runs; run < runs + run_count; run++) {
    uint64_t offset = start + run->delta, end = offset + run->bytes;
    for (uint32_t lane = run->first_lane; offset < end;) {
      if (is_plain && offset % SECTOR_BYTES == 0 && end - offset >= SECTOR_BYTES &&
          touch_sector(pass, &pass->shadow.sectors[offset / SECTOR_BYTES], pass->stamp + lane)) {
        offset += SECTOR_BYTES;
        lane += sector_lanes;
      } else {
        touch_lane(pass, lane++, offset);
        offset += pass->size;
      }
    }
  }
}

static Shadow shared_shadow(const Watch *watch, WatchedBlock *block) {
  return (Shadow){block->shadow, &block->pool, block->order.met, watch->sites};
}

// Between two barriers, most kernels only read a tile. Such loads cannot conflict with anything so
// far, so they are merely noted, and enter the shadow only if a write to the same part follows.
enum { PART_BYTES = 64, MAX_NOTED_LOADS = 8192 };

typedef struct NotedLoad {
  Stamp stamp;
  uint32_t start;
  LaneMask lanes;
  uint32_t deltas[WARP_LANES];
} NotedLoad;

static size_t parts_bytes(const Watch *watch) {
  return bitmap_bytes(watch->shared_bytes / PART_BYTES + 1);
}

static void enter_noted_loads(Watch *watch, WatchedBlock *block) {
  for (const NotedLoad *load = block->noted; load < block->noted + block->noted_count; load++) {
    const Site *site = &watch->sites[stamp_site(load->stamp)];
    Pass pass = {.watch = watch,
                 .order = &block->order,
                 .shadow = shared_shadow(watch, block),
                 .site = site,
                 .stamp = load->stamp,
                 .size = site_access_bytes(site)};
    Run runs[WARP_LANES];
    touch_runs(&pass, load->start, runs,
               layout_find_runs(load->lanes, load->deltas, pass.size, SITE_LOAD, runs));
  }
  block->noted_count = 0;
  memset(block->noted_parts, 0, parts_bytes(watch));
}

// Returns true if there is nothing more to do for this access to shared memory.
static bool note_shared(Watch *watch, const Request *request, Stamp stamp) {
  WatchedBlock *block = request->block;
  const Access *access = request->access;
  uint64_t first = access->start / PART_BYTES;
  uint64_t count = (access->start + access->span - 1) / PART_BYTES - first + 1;
  if (request->site->kind != SITE_LOAD) {
    if (bitmap_any(block->noted_parts, first, count)) enter_noted_loads(watch, block);
    bitmap_set(block->written_parts, first, count);
    return false;
  }
  if (bitmap_any(block->written_parts, first, count)) return false;
  if (block->noted_count == MAX_NOTED_LOADS) enter_noted_loads(watch, block);
  bitmap_set(block->noted_parts, first, count);
  NotedLoad *load = &block->noted[block->noted_count++];
  load->stamp = stamp;
  load->start = (uint32_t)access->start;
  load->lanes = access->actor.lanes;
  memcpy(load->deltas, access->deltas, sizeof load->deltas);
  return true;
}

void races_create_block(const Watch *watch, WatchedBlock *block) {
  block->shadow = allocate(shadow_bytes(watch->shared_bytes), 1);
  block->written_parts = allocate(parts_bytes(watch), 1);
  block->noted_parts = allocate(parts_bytes(watch), 1);
  if (watch->shared_bytes) block->noted = reallocate(NULL, MAX_NOTED_LOADS, sizeof *block->noted);
}

void races_free_block(WatchedBlock *block) {
  free(block->shadow);
  free(block->written_parts);
  free(block->noted_parts);
  free(block->noted);
  pool_free(&block->pool);
}

void races_reset_shared(const Watch *watch, WatchedBlock *block) {
  pool_empty(&block->pool);
  block->noted_count = 0;
  memset(block->written_parts, 0, parts_bytes(watch));
  memset(block->noted_parts, 0, parts_bytes(watch));
}

// A gather misses the cache twice for each lane. Asked for together, those misses overlap.
static void prefetch_cells(const Shadow *shadow, uint64_t start, const Layout *layout) {
  for (const Run *run = layout->runs; run < layout->runs + layout->run_count; run++) {
    uint64_t offset = start + run->delta;
    const Cell *sector = &shadow->sectors[offset / SECTOR_BYTES];
    if (shadow_cell_bytes(shadow, sector) == WORD_BYTES)
      __builtin_prefetch(&sector->parts[offset % SECTOR_BYTES / WORD_BYTES]);
  }
}

static void note_stored_values(SiteState *state, const Access *access) {
  for (LaneMask rest = access->actor.lanes; rest; rest &= rest - 1) {
    uint64_t value = access_stored_element(access, (int)lowest_lane(rest), 0);
    state->stores_vary |= state->has_stored && value != state->stored;
    state->stored = value;
    state->has_stored = true;
  }
}

void races_check(Watch *watch, const Request *request) {
  const Access *access = request->access;
  if (request->facts->is_tested_first)
    note_stored_values(watch->site_states[request->site->index], access);
  if (request->facts->strength != STRENGTH_PLAIN) flags_pass_on(watch, request);
  if (watch->timeline->now == UINT32_MAX || request->site->index >= SPLIT_IN_WORDS) {
    watch->races_overflowed = true;
    return;
  }
  Stamp stamp =
      stamp_make(watch->timeline->now, request->site->index, actor_thread(&access->actor, 0));
  Buffer *buffer = request->buffer;
  if (!buffer && note_shared(watch, request, stamp)) return;

  const Site *site = request->site;
  Pass pass = {.watch = watch,
               .order = &request->block->order,
               .shadow = shared_shadow(watch, request->block),
               .request = request,
               .site = site,
               .stamp = stamp,
               .size = access->size};
  pass.agrees_with_itself =
      site->kind == SITE_LOAD ||
      (site->kind == SITE_ATOMIC && !request->facts->is_used && site->scope != SCOPE_BLOCK);
  if (buffer) {
    if (!buffer->shadow) buffer->shadow = sparse_allocate(shadow_bytes(buffer->size));
    pass.shadow =
        (Shadow){buffer->shadow, &watch->checks->pool, watch->timeline->launch_start, watch->sites};
    if (request->layout->run_count > WARP_LANES / 4)
      prefetch_cells(&pass.shadow, access->start, request->layout);
  }
  touch_runs(&pass, access->start, request->layout->runs, request->layout->run_count);
}
