#include "common/emulator/observers/shared/vector_clock.h"

#include <stdbool.h>
#include <stdlib.h>

#include "common/base/memory.h"

// A leaf has a whole key and a time. A branch has the prefix that its keys share, and the highest
// bit in which they differ.
struct VectorClock {
  uint64_t key, branch_bit;
  VectorClock *sides[2];
  uint32_t time, references;
};

VectorClock *vector_clock_share(VectorClock *clock) {
  if (clock) clock->references++;
  return clock;
}

void vector_clock_drop(VectorClock **clock) {
  VectorClock *node = *clock;
  *clock = NULL;
  if (!node || --node->references) return;
  vector_clock_drop(&node->sides[0]);
  vector_clock_drop(&node->sides[1]);
  free(node);
}

uint32_t vector_clock_time(const VectorClock *clock, uint64_t key) {
  while (clock && clock->branch_bit) clock = clock->sides[(key & clock->branch_bit) != 0];
  return clock && clock->key == key ? clock->time : 0;
}

static uint64_t prefix_above(uint64_t key, uint64_t bit) { return key & ~(bit | (bit - 1)); }

// Takes over the references to both sides.
static VectorClock *make_branch(uint64_t key, uint64_t bit, VectorClock *const sides[2]) {
  VectorClock *node = allocate(1, sizeof *node);
  *node = (VectorClock){prefix_above(key, bit), bit, {sides[0], sides[1]}, .references = 1};
  return node;
}

static bool has_sides(const VectorClock *node, VectorClock *const sides[2]) {
  return node->sides[0] == sides[0] && node->sides[1] == sides[1];
}

// Returns a new reference: to `a` or `b` itself if the other adds nothing, which keeps nodes
// shared.
static VectorClock *unite(VectorClock *a, VectorClock *b) {
  if (!a || !b || a == b) return vector_clock_share(a ? a : b);
  if (a->branch_bit < b->branch_bit) return unite(b, a);
  uint64_t bit = a->branch_bit;
  if (!bit && a->key == b->key) return vector_clock_share(a->time > b->time ? a : b);

  VectorClock *sides[2];
  if (!bit || prefix_above(b->key, bit) != a->key) {
    uint64_t differing = UINT64_C(1) << (63 - __builtin_clzll(a->key ^ b->key));
    bool a_side = a->key & differing;
    sides[a_side] = vector_clock_share(a);
    sides[!a_side] = vector_clock_share(b);
    return make_branch(a->key, differing, sides);
  }
  for (int side = 0; side < 2; side++) {
    bool lies_here = ((b->key & bit) != 0) == side;
    sides[side] = unite(a->sides[side], b->branch_bit == bit ? b->sides[side]
                                        : lies_here          ? b
                                                             : NULL);
  }
  VectorClock *same = has_sides(b, sides) ? b : has_sides(a, sides) ? a : NULL;
  if (!same) return make_branch(a->key, bit, sides);
  sides[0]->references--;
  sides[1]->references--;
  return vector_clock_share(same);
}

void vector_clock_join(VectorClock **clock, VectorClock *more) {
  VectorClock *united = unite(*clock, more);
  vector_clock_drop(clock);
  *clock = united;
}

void vector_clock_advance(VectorClock **clock, uint64_t key, uint32_t time) {
  if (vector_clock_time(*clock, key) >= time) return;
  VectorClock *leaf = allocate(1, sizeof *leaf);
  *leaf = (VectorClock){.key = key, .time = time, .references = 1};
  vector_clock_join(clock, leaf);
  vector_clock_drop(&leaf);
}

typedef struct ClockEntry {
  uint64_t address;
  VectorClock *clock; // NULL in a free entry
} ClockEntry;

// The address's entry, or the free one where it belongs. The table is at most half full.
static ClockEntry *find_entry(const ClockTable *table, uint64_t address) {
  for (uint64_t at = address * UINT64_C(0x9e3779b97f4a7c15) >> 32;; at++) {
    ClockEntry *entry = &table->entries[at & (table->capacity - 1)];
    if (!entry->clock || entry->address == address) return entry;
  }
}

VectorClock *clock_table_get(const ClockTable *table, uint64_t address) {
  return table->count ? find_entry(table, address)->clock : NULL;
}

static void grow_table(ClockTable *table) {
  enum { FIRST_CAPACITY = 16 };
  ClockTable old = *table;
  table->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
  table->entries = allocate(table->capacity, sizeof(ClockEntry));
  for (uint64_t i = 0; i < old.capacity; i++)
    if (old.entries[i].clock) *find_entry(table, old.entries[i].address) = old.entries[i];
  free(old.entries);
}

void clock_table_join(ClockTable *table, uint64_t address, VectorClock *more) {
  if (!more) return;
  if (2 * table->count >= table->capacity) grow_table(table);
  ClockEntry *entry = find_entry(table, address);
  table->count += !entry->clock;
  entry->address = address;
  vector_clock_join(&entry->clock, more);
}

void clock_table_free(ClockTable *table) {
  for (uint64_t i = 0; i < table->capacity; i++) vector_clock_drop(&table->entries[i].clock);
  free(table->entries);
  *table = (ClockTable){0};
}
