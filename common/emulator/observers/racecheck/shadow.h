// Who touched each byte last. Memory has one cell for each 32-byte sector, which is enough while
// neighbouring lanes cover whole sectors. A sector that is touched in any other way is split into a
// cell for each word, or each byte, until the launch ends.
#pragma once

#include "common/emulator/exec/coalescing.h"
#include "common/emulator/observers/shared/order.h"

// An access: when, where in the code and by which thread of the block whose turn it was. In a
// sector's cell the thread is that of its first byte. An epoch older than the launch is void.
typedef uint64_t AccessEpoch;

enum { EPOCH_THREAD_BITS = 10, EPOCH_SITE_BITS = 21 };
#define EPOCH_SHARED_VALUE (UINT64_C(1) << 31) // several unordered threads stored this same value

// Two sites that no kernel has. They mark a split sector, and tell the size of its cells.
enum { SPLIT_IN_BYTES = (1 << EPOCH_SITE_BITS) - 1, SPLIT_IN_WORDS = SPLIT_IN_BYTES - 1 };

static inline AccessEpoch epoch_make(Time time, uint32_t site, uint32_t thread) {
  return (uint64_t)time << 32 | site << EPOCH_THREAD_BITS | thread;
}
static inline Time epoch_time(AccessEpoch epoch) { return (Time)(epoch >> 32); }
static inline uint32_t epoch_thread(AccessEpoch epoch) {
  return epoch & ((1u << EPOCH_THREAD_BITS) - 1);
}
static inline uint32_t epoch_site(AccessEpoch epoch) {
  return epoch >> EPOCH_THREAD_BITS & ((1u << EPOCH_SITE_BITS) - 1);
}

// Loads and atomics are visits: any number of them may be unordered. A cell keeps the latest, and
// the one least likely to be ordered with it. When loads give way to atomics, or atomics to loads,
// the last of the old kind takes the place of the store.
typedef struct ShadowCell {
  AccessEpoch store;
  union {
    struct {
      AccessEpoch latest, distant;
    };
    struct ShadowCell *parts; // of a split sector
  };
} ShadowCell;

static inline size_t shadow_bytes(uint64_t memory_bytes) {
  return (memory_bytes / SECTOR_BYTES + 1) * sizeof(ShadowCell);
}

// Where the cells of split sectors come from. Start from `CellPool pool = {0}`.
typedef struct {
  ShadowCell **chunks;
  size_t chunk_count;
  size_t used; // cells, counted from the first chunk's first
} CellPool;

// About 1.5 GiB.
enum { MAX_POOL_CELLS = 64 << 20 };

static inline void pool_empty(CellPool *pool) { pool->used = 0; }
void pool_free(CellPool *pool);

// Memory as the race check sees it.
typedef struct {
  ShadowCell *sectors;
  CellPool *pool;
  Time floor; // older epochs are void
  const Site *sites;
} Shadow;

// The bytes for each cell: SECTOR_BYTES unless the sector is split.
static inline uint32_t shadow_cell_bytes(const Shadow *shadow, const ShadowCell *sector) {
  uint32_t site = epoch_site(sector->store);
  if (site < SPLIT_IN_WORDS || epoch_time(sector->store) < shadow->floor) return SECTOR_BYTES;
  return site == SPLIT_IN_WORDS ? WORD_BYTES : 1;
}

// Splits a sector into cells of at most `cell_bytes`. Fails when the pool is full.
bool shadow_split(const Shadow *shadow, ShadowCell *sector, uint32_t cell_bytes);

static inline uint32_t site_access_bytes(const Site *site) {
  return (uint32_t)site->element_bytes * site->element_count;
}
