#include "common/emulator/observers/timing/cache.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/memory.h"

enum { WAYS = 16, MOST_SETS = 1 << 15 };

SectorCache cache_create(double line_count) {
  size_t sets = (size_t)fmin(fmax(line_count / WAYS, 1), MOST_SETS);
  return (SectorCache){allocate(sets * WAYS, sizeof(CacheLine)), sets, 0};
}

void cache_free(SectorCache *cache) { free(cache->lines); }

CacheLine *cache_touch(SectorCache *cache, uint64_t line) {
  CacheLine *set = &cache->lines[((scramble(line) >> 32) * cache->set_count >> 32) * WAYS];
  CacheLine *chosen = set;
  for (CacheLine *way = set; way < set + WAYS && chosen->tag != line + 1; way++)
    if (way->tag == line + 1 || way->last_use < chosen->last_use) chosen = way;
  if (chosen->tag != line + 1) *chosen = (CacheLine){.tag = line + 1};
  chosen->last_use = ++cache->uses;
  return chosen;
}
