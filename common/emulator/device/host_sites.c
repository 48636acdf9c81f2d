#include "common/emulator/device/host_sites.h"

#include <stdlib.h>

#include "common/base/memory.h"

enum { TABLE_SIZE = 2 * MAX_HOST_SITES };

static size_t hash_stack(const HostStack *stack) {
  uint64_t hash = 0;
  for (int i = 0; i < MAX_CALL_DEPTH && stack->frames[i]; i++)
    hash = (hash ^ stack->frames[i]) * UINT64_C(0x9E3779B97F4A7C15);
  return (hash >> 32) % TABLE_SIZE;
}

uint32_t host_sites_number(HostSites *sites, const HostStack *stack) {
  if (!stack->frames[0]) return 0;
  if (!sites->table) sites->table = allocate(TABLE_SIZE, sizeof *sites->table);
  size_t slot = hash_stack(stack);
  for (; sites->table[slot]; slot = (slot + 1) % TABLE_SIZE)
    if (memcmp(&sites->stacks[sites->table[slot] - 1], stack, sizeof *stack) == 0)
      return sites->table[slot];
  if (sites->count == MAX_HOST_SITES) return 0;
  *APPEND(sites->stacks, sites->count) = *stack;
  return sites->table[slot] = (uint32_t)sites->count;
}

void host_sites_free(HostSites *sites) {
  free(sites->stacks);
  free(sites->table);
}
