#include "common/emulator/observers/timing/l2_contents.h"

#include <math.h>
#include <string.h>

// The share of `range` that lies in `other`.
static double overlap(const CachedRange *range, const CachedRange *other) {
  uint64_t start = range->start > other->start ? range->start : other->start;
  uint64_t end = range->end < other->end ? range->end : other->end;
  if (range->allocation != other->allocation || end <= start) return 0;
  return (double)(end - start) / (double)(range->end - range->start);
}

static void shrink(CachedRange *range, double share_left) {
  range->bytes *= share_left;
  range->dirty_bytes *= share_left;
}

double l2_share_held(const L2Contents *contents, CachedRange range) {
  double bytes = 0;
  for (size_t i = 0; i < contents->count; i++)
    bytes += contents->ranges[i].bytes * overlap(&contents->ranges[i], &range);
  return range.bytes > 0 ? fmin(1, bytes / range.bytes) : 0;
}

void l2_insert(L2Contents *contents, CachedRange range) {
  size_t kept = 0;
  for (size_t i = 0; i < contents->count; i++) {
    CachedRange older = contents->ranges[i];
    double share = overlap(&older, &range);
    range.dirty_bytes = fmin(range.bytes, range.dirty_bytes + share * older.dirty_bytes);
    shrink(&older, 1 - share);
    if (older.bytes >= 1 && kept < MAX_CACHED_RANGES - 1) contents->ranges[kept++] = older;
  }
  memmove(contents->ranges + 1, contents->ranges, kept * sizeof range);
  contents->ranges[0] = range;
  contents->count = kept + 1;
}

double l2_evict(L2Contents *contents, double capacity) {
  double dirty_bytes = 0;
  for (size_t i = 0; i < contents->count; i++) {
    CachedRange *range = &contents->ranges[i];
    double share_left = range->bytes <= capacity ? 1 : capacity / range->bytes;
    dirty_bytes += (1 - share_left) * range->dirty_bytes;
    shrink(range, share_left);
    capacity = fmax(0, capacity - range->bytes);
  }
  return dirty_bytes;
}

double l2_write_back(L2Contents *contents, double capacity) {
  double written = 0;
  for (size_t i = 0; i < contents->count; i++) {
    CachedRange *range = &contents->ranges[i];
    written += fmax(0, range->dirty_bytes - capacity);
    range->dirty_bytes = fmin(range->dirty_bytes, capacity);
    capacity -= range->dirty_bytes;
  }
  return written;
}
