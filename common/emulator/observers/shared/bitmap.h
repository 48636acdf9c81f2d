// A bit for each byte of some memory, worked on a range at a time.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Zeroed memory that costs nothing until it is touched. Free it with the same size.
void *sparse_allocate(size_t bytes) __attribute__((returns_nonnull));
void sparse_free(void *memory, size_t bytes);

enum { BITMAP_WORD_BITS = 64 };

// Includes a spare word, so that a short range can always be read as two.
static inline size_t bitmap_bytes(uint64_t bits) { return (bits / BITMAP_WORD_BITS + 2) * 8; }

// The part of a range that lies in its first word, as a mask; moves the range past it.
static inline uint64_t bitmap_take(uint64_t *first, uint64_t *count) {
  uint64_t shift = *first % BITMAP_WORD_BITS, room = BITMAP_WORD_BITS - shift;
  uint64_t taken = *count < room ? *count : room;
  *first += taken;
  *count -= taken;
  return (UINT64_MAX >> (BITMAP_WORD_BITS - taken)) << shift;
}

static inline void bitmap_set(uint64_t *bits, uint64_t first, uint64_t count) {
  for (uint64_t *word = bits + first / BITMAP_WORD_BITS; count; word++)
    *word |= bitmap_take(&first, &count);
}

static inline bool bitmap_all(const uint64_t *bits, uint64_t first, uint64_t count) {
  for (const uint64_t *word = bits + first / BITMAP_WORD_BITS; count; word++)
    if (~*word & bitmap_take(&first, &count)) return false;
  return true;
}

static inline bool bitmap_any(const uint64_t *bits, uint64_t first, uint64_t count) {
  for (const uint64_t *word = bits + first / BITMAP_WORD_BITS; count; word++)
    if (*word & bitmap_take(&first, &count)) return true;
  return false;
}

// Bits `first` onwards, as a number. `count` is from 1 to 64.
static inline uint64_t bitmap_read(const uint64_t *bits, uint64_t first, uint32_t count) {
  const uint64_t *word = bits + first / BITMAP_WORD_BITS;
  uint64_t shift = first % BITMAP_WORD_BITS;
  uint64_t value = word[0] >> shift | (shift ? word[1] << (BITMAP_WORD_BITS - shift) : 0);
  return count < BITMAP_WORD_BITS ? value & ((1ull << count) - 1) : value;
}

void bitmap_clear(uint64_t *bits, uint64_t first, uint64_t count);
uint64_t bitmap_count(const uint64_t *bits, uint64_t first, uint64_t count);

// The ranges may overlap.
void bitmap_copy(uint64_t *to, uint64_t to_first, const uint64_t *from, uint64_t from_first,
                 uint64_t count);

// The first bit from `first` on that has this value, or `end`.
uint64_t bitmap_find(const uint64_t *bits, uint64_t first, uint64_t end, bool value);
