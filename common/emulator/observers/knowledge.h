// Sparse vector clocks: for some blocks, warps and threads, the time before which their accesses
// are known to be over. Only flags, locks and partial barriers need them.
//
// A Knowledge is an immutable, reference-counted binary trie; NULL is the empty one. Versions share
// their nodes, so passing knowledge along a chain of N blocks costs N log N, not N squared.
#pragma once

#include <stdint.h>

typedef struct Knowledge Knowledge;

// 0 if nothing is known.
uint32_t knowledge_time(const Knowledge *knowledge, uint64_t key);

// Each replaces `*knowledge` with a version that knows more.
void knowledge_learn(Knowledge **knowledge, uint64_t key, uint32_t time);
void knowledge_join(Knowledge **knowledge, Knowledge *more);

Knowledge *knowledge_share(Knowledge *knowledge);
// Gives up a reference and leaves NULL.
void knowledge_drop(Knowledge **knowledge);

// Knowledge by address. Start from `KnowledgeTable table = {0}`.
typedef struct {
  struct KnowledgeEntry *entries;
  uint64_t count, capacity;
} KnowledgeTable;

Knowledge *knowledge_table_get(const KnowledgeTable *table, uint64_t address);
void knowledge_table_join(KnowledgeTable *table, uint64_t address, Knowledge *more);
void knowledge_table_free(KnowledgeTable *table);
