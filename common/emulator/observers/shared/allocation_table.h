// Something for each allocation, found by its index.
#pragma once

#include "common/base/memory.h"
#include "common/emulator/ir/allocation.h"

// Start from `AllocationTable table = {0}`. The owner frees `items` and what they point to.
typedef struct {
  void **items;
  size_t count;
} AllocationTable;

// NULL until it is set.
static inline void *allocation_table_get(const AllocationTable *table,
                                         const Allocation *allocation) {
  return allocation && allocation->index < table->count ? table->items[allocation->index] : NULL;
}

static inline void *allocation_table_set(AllocationTable *table, const Allocation *allocation,
                                         void *item) {
  while (table->count <= allocation->index) (void)APPEND(table->items, table->count);
  return table->items[allocation->index] = item;
}
