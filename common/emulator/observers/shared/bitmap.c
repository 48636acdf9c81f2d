#include "common/emulator/observers/shared/bitmap.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "common/base/exit_status.h"
#include "common/base/memory.h"

enum { SMALLEST_MAPPING = 64 << 10 };

void *sparse_allocate(size_t bytes) {
  if (bytes < SMALLEST_MAPPING) return allocate(bytes, 1);
  void *memory =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory != MAP_FAILED) return memory;
  fputs("gpulab: this machine, or `ulimit -v`, leaves too little memory for the checks; try "
        "--no-checks\n",
        stderr);
  exit(EXIT_FAULT);
}

void sparse_free(void *memory, size_t bytes) {
  if (bytes < SMALLEST_MAPPING)
    free(memory);
  else if (memory)
    munmap(memory, bytes);
}

// Leaves a word alone if it would not change, so that an untouched page stays free.
static void replace_bits(uint64_t *word, uint64_t mask, uint64_t value) {
  if ((*word ^ value) & mask) *word = (*word & ~mask) | (value & mask);
}

void bitmap_clear(uint64_t *bits, uint64_t first, uint64_t count) {
  for (uint64_t *word = bits + first / BITMAP_WORD_BITS; count; word++)
    replace_bits(word, bitmap_take(&first, &count), 0);
}

uint64_t bitmap_count(const uint64_t *bits, uint64_t first, uint64_t count) {
  uint64_t total = 0;
  for (const uint64_t *word = bits + first / BITMAP_WORD_BITS; count; word++)
    total += (uint64_t)__builtin_popcountll(*word & bitmap_take(&first, &count));
  return total;
}

static void copy_forwards(uint64_t *to, uint64_t to_first, const uint64_t *from,
                          uint64_t from_first, uint64_t count) {
  for (uint64_t *word = to + to_first / BITMAP_WORD_BITS; count; word++) {
    uint64_t before = to_first, mask = bitmap_take(&to_first, &count);
    uint64_t value = bitmap_read(from, from_first, (uint32_t)(to_first - before));
    replace_bits(word, mask, value << before % BITMAP_WORD_BITS);
    from_first += to_first - before;
  }
}

void bitmap_copy(uint64_t *to, uint64_t to_first, const uint64_t *from, uint64_t from_first,
                 uint64_t count) {
  if (to != from || to_first <= from_first) {
    copy_forwards(to, to_first, from, from_first, count);
    return;
  }
  uint64_t *saved = sparse_allocate(bitmap_bytes(count));
  copy_forwards(saved, 0, from, from_first, count);
  copy_forwards(to, to_first, saved, 0, count);
  sparse_free(saved, bitmap_bytes(count));
}

uint64_t bitmap_find(const uint64_t *bits, uint64_t first, uint64_t end, bool value) {
  uint64_t count = first < end ? end - first : 0;
  for (uint64_t word = first / BITMAP_WORD_BITS; count; word++) {
    uint64_t hits = (value ? bits[word] : ~bits[word]) & bitmap_take(&first, &count);
    if (hits) return word * BITMAP_WORD_BITS + (uint64_t)__builtin_ctzll(hits);
  }
  return end;
}
