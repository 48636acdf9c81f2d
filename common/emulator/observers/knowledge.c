#include "common/emulator/observers/knowledge.h"

#include <stdbool.h>
#include <stdlib.h>

#include "common/base/memory.h"

// A leaf has a whole key and a time. A branch has the prefix that its keys share, and the highest
// bit in which they differ.
struct Knowledge {
  uint64_t key, branch_bit;
  Knowledge *sides[2];
  uint32_t time, references;
};

Knowledge *knowledge_share(Knowledge *knowledge) {
  if (knowledge) knowledge->references++;
  return knowledge;
}

void knowledge_drop(Knowledge **knowledge) {
  Knowledge *node = *knowledge;
  *knowledge = NULL;
  if (!node || --node->references) return;
  knowledge_drop(&node->sides[0]);
  knowledge_drop(&node->sides[1]);
  free(node);
}

uint32_t knowledge_time(const Knowledge *knowledge, uint64_t key) {
  while (knowledge && knowledge->branch_bit)
    knowledge = knowledge->sides[(key & knowledge->branch_bit) != 0];
  return knowledge && knowledge->key == key ? knowledge->time : 0;
}

static uint64_t prefix_above(uint64_t key, uint64_t bit) { return key & ~(bit | (bit - 1)); }

// Takes over the references to both sides.
static Knowledge *make_branch(uint64_t key, uint64_t bit, Knowledge *const sides[2]) {
  Knowledge *node = allocate(1, sizeof *node);
  *node = (Knowledge){prefix_above(key, bit), bit, {sides[0], sides[1]}, .references = 1};
  return node;
}

static bool has_sides(const Knowledge *node, Knowledge *const sides[2]) {
  return node->sides[0] == sides[0] && node->sides[1] == sides[1];
}

// Returns a new reference: to `a` or `b` itself if the other adds nothing, which keeps nodes
// shared.
static Knowledge *unite(Knowledge *a, Knowledge *b) {
  if (!a || !b || a == b) return knowledge_share(a ? a : b);
  if (a->branch_bit < b->branch_bit) return unite(b, a);
  uint64_t bit = a->branch_bit;
  if (!bit && a->key == b->key) return knowledge_share(a->time > b->time ? a : b);

  Knowledge *sides[2];
  if (!bit || prefix_above(b->key, bit) != a->key) {
    uint64_t differing = UINT64_C(1) << (63 - __builtin_clzll(a->key ^ b->key));
    bool a_side = a->key & differing;
    sides[a_side] = knowledge_share(a);
    sides[!a_side] = knowledge_share(b);
    return make_branch(a->key, differing, sides);
  }
  for (int side = 0; side < 2; side++) {
    bool lies_here = ((b->key & bit) != 0) == side;
    sides[side] = unite(a->sides[side], b->branch_bit == bit ? b->sides[side]
                                        : lies_here          ? b
                                                             : NULL);
  }
  Knowledge *same = has_sides(b, sides) ? b : has_sides(a, sides) ? a : NULL;
  if (!same) return make_branch(a->key, bit, sides);
  sides[0]->references--;
  sides[1]->references--;
  return knowledge_share(same);
}

void knowledge_join(Knowledge **knowledge, Knowledge *more) {
  Knowledge *united = unite(*knowledge, more);
  knowledge_drop(knowledge);
  *knowledge = united;
}

void knowledge_learn(Knowledge **knowledge, uint64_t key, uint32_t time) {
  if (knowledge_time(*knowledge, key) >= time) return;
  Knowledge *leaf = allocate(1, sizeof *leaf);
  *leaf = (Knowledge){.key = key, .time = time, .references = 1};
  knowledge_join(knowledge, leaf);
  knowledge_drop(&leaf);
}

typedef struct KnowledgeEntry {
  uint64_t address;
  Knowledge *knowledge; // NULL in a free entry
} Entry;

// The address's entry, or the free one where it belongs. The table is at most half full.
static Entry *find_entry(const KnowledgeTable *table, uint64_t address) {
  for (uint64_t at = address * UINT64_C(0x9e3779b97f4a7c15) >> 32;; at++) {
    Entry *entry = &table->entries[at & (table->capacity - 1)];
    if (!entry->knowledge || entry->address == address) return entry;
  }
}

Knowledge *knowledge_table_get(const KnowledgeTable *table, uint64_t address) {
  return table->count ? find_entry(table, address)->knowledge : NULL;
}

static void grow_table(KnowledgeTable *table) {
  enum { FIRST_CAPACITY = 16 };
  KnowledgeTable old = *table;
  table->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
  table->entries = allocate(table->capacity, sizeof(Entry));
  for (uint64_t i = 0; i < old.capacity; i++)
    if (old.entries[i].knowledge) *find_entry(table, old.entries[i].address) = old.entries[i];
  free(old.entries);
}

void knowledge_table_join(KnowledgeTable *table, uint64_t address, Knowledge *more) {
  if (!more) return;
  if (2 * table->count >= table->capacity) grow_table(table);
  Entry *entry = find_entry(table, address);
  table->count += !entry->knowledge;
  entry->address = address;
  knowledge_join(&entry->knowledge, more);
}

void knowledge_table_free(KnowledgeTable *table) {
  for (uint64_t i = 0; i < table->capacity; i++) knowledge_drop(&table->entries[i].knowledge);
  free(table->entries);
  *table = (KnowledgeTable){0};
}
