// What L2 holds between kernels, as ranges of allocations from the most recently used down.
#pragma once

#include <stddef.h>
#include <stdint.h>

// `bytes` of the range are in the cache, spread evenly, and `dirty_bytes` of those are not in DRAM.
typedef struct {
  uint32_t allocation;
  uint64_t start, end;
  double bytes, dirty_bytes;
} CachedRange;

enum { MAX_CACHED_RANGES = 64 };

// Start from `L2Contents contents = {0}`.
typedef struct {
  CachedRange ranges[MAX_CACHED_RANGES];
  size_t count;
} L2Contents;

// The share of a range that is in the cache.
double l2_share_held(const L2Contents *contents, CachedRange range);

void l2_insert(L2Contents *contents, CachedRange range);

// Writes the oldest dirty data back until `capacity` bytes of it are left. Returns how many bytes.
double l2_write_back(L2Contents *contents, double capacity);

// Evicts the oldest data until `capacity` bytes are left. Returns how many were dirty.
double l2_evict(L2Contents *contents, double capacity);
