#include "common/emulator/observers/racecheck/shadow.h"

#include <stdlib.h>

#include "common/base/memory.h"

enum { CHUNK_CELLS = 4096 };

static ShadowCell *take_cells(CellPool *pool, size_t count) {
  size_t room = CHUNK_CELLS - pool->used % CHUNK_CELLS;
  if (room < count) pool->used += room;
  if (pool->used + count > MAX_POOL_CELLS) return NULL;
  size_t chunk = pool->used / CHUNK_CELLS;
  if (chunk == pool->chunk_count) {
    ShadowCell *cells = reallocate(NULL, CHUNK_CELLS, sizeof *cells);
    *APPEND(pool->chunks, pool->chunk_count) = cells;
  }
  ShadowCell *taken = pool->chunks[chunk] + pool->used % CHUNK_CELLS;
  pool->used += count;
  return taken;
}

void pool_free(CellPool *pool) {
  for (size_t i = 0; i < pool->chunk_count; i++) free(pool->chunks[i]);
  free(pool->chunks);
  *pool = (CellPool){0};
}

// A sector's epoch, ready to be dealt out to its bytes.
typedef struct {
  AccessEpoch first;
  uint32_t lane_shift; // byte b was touched by the thread (b >> lane_shift) after the first
} Spread;

static Spread spread_of(const Shadow *shadow, AccessEpoch epoch) {
  if (epoch_time(epoch) < shadow->floor) return (Spread){0, (uint32_t)__builtin_ctz(SECTOR_BYTES)};
  uint32_t width = site_access_bytes(&shadow->sites[epoch_site(epoch)]);
  return (Spread){epoch, (uint32_t)__builtin_ctz(width)};
}

static AccessEpoch epoch_of_byte(Spread spread, uint32_t byte) {
  return spread.first + (byte >> spread.lane_shift);
}

static bool is_finer_than_words(Spread spread) { return 1u << spread.lane_shift < WORD_BYTES; }

static ShadowCell *split_whole(const Shadow *shadow, const ShadowCell *sector,
                               uint32_t *cell_bytes) {
  Spread store = spread_of(shadow, sector->store), latest = spread_of(shadow, sector->latest),
         distant = spread_of(shadow, sector->distant);
  if (is_finer_than_words(store) || is_finer_than_words(latest) || is_finer_than_words(distant))
    *cell_bytes = 1;
  ShadowCell *parts = take_cells(shadow->pool, SECTOR_BYTES / *cell_bytes), *part = parts;
  for (uint32_t byte = 0; parts && byte < SECTOR_BYTES; byte += *cell_bytes)
    *part++ = (ShadowCell){.store = epoch_of_byte(store, byte),
                           .latest = epoch_of_byte(latest, byte),
                           .distant = epoch_of_byte(distant, byte)};
  return parts;
}

static ShadowCell *split_words(const Shadow *shadow, const ShadowCell *words) {
  ShadowCell *parts = take_cells(shadow->pool, SECTOR_BYTES);
  for (uint32_t byte = 0; parts && byte < SECTOR_BYTES; byte++)
    parts[byte] = words[byte / WORD_BYTES];
  return parts;
}

bool shadow_split(const Shadow *shadow, ShadowCell *sector, uint32_t cell_bytes) {
  uint32_t present = shadow_cell_bytes(shadow, sector);
  if (present <= cell_bytes) return true;
  if (present == SECTOR_BYTES && epoch_site(sector->store) >= SPLIT_IN_WORDS)
    *sector = (ShadowCell){0};
  ShadowCell *parts = present == SECTOR_BYTES ? split_whole(shadow, sector, &cell_bytes)
                                              : split_words(shadow, sector->parts);
  if (!parts) return false;
  uint32_t mark = cell_bytes == 1 ? SPLIT_IN_BYTES : SPLIT_IN_WORDS;
  *sector = (ShadowCell){.store = epoch_make(shadow->floor, mark, 0), .parts = parts};
  return true;
}
