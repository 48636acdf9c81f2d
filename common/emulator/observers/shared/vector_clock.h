// Sparse vector clocks: for some blocks, warps and threads, the time before which their accesses
// are known to be over. Only flags, locks and partial barriers need them.
//
// A VectorClock is an immutable, reference-counted binary trie; NULL is the empty one. Versions
// share their nodes, so passing a clock along a chain of N blocks costs N log N, not N squared.
#pragma once

#include <stdint.h>

typedef struct VectorClock VectorClock;

// 0 if nothing is known.
uint32_t vector_clock_time(const VectorClock *clock, uint64_t key);

// Each replaces `*clock` with a version that knows more.
void vector_clock_advance(VectorClock **clock, uint64_t key, uint32_t time);
void vector_clock_join(VectorClock **clock, VectorClock *more);

VectorClock *vector_clock_share(VectorClock *clock);
// Gives up a reference and leaves NULL.
void vector_clock_drop(VectorClock **clock);

// VectorClock by address. Start from `ClockTable table = {0}`.
typedef struct {
  struct ClockEntry *entries;
  uint64_t count, capacity;
} ClockTable;

VectorClock *clock_table_get(const ClockTable *table, uint64_t address);
void clock_table_join(ClockTable *table, uint64_t address, VectorClock *more);
void clock_table_free(ClockTable *table);
