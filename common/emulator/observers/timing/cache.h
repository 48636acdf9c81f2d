// A set-associative cache of sectored lines, which evicts the least recently used.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint64_t tag; // the line's number plus one
  uint64_t last_use;
  double ready;         // the cycle at which its last sector arrives
  uint8_t valid, dirty; // a bit for each sector
} CacheLine;

typedef struct {
  CacheLine *lines;
  size_t set_count;
  uint64_t uses;
} SectorCache;

SectorCache cache_create(double line_count);
void cache_free(SectorCache *cache);

// Makes room for the line if it is absent; it then has no sectors.
CacheLine *cache_touch(SectorCache *cache, uint64_t line);

// Spreads numbers evenly over 64 bits.
static inline uint64_t scramble(uint64_t number) {
  number *= UINT64_C(0x9e3779b97f4a7c15);
  return (number ^ number >> 32) * UINT64_C(0xd6e8feb86659fd93);
}
