// Numbers the program's call stacks, so that a place in host code costs four bytes to remember.
#pragma once

#include <stddef.h>

#include "common/emulator/abi/protocol.h"

// Further stacks count as unknown.
enum { MAX_HOST_SITES = 1 << 16 };

typedef struct {
  HostStack *stacks; // site n is stacks[n - 1]
  size_t count;
  uint32_t *table; // site numbers, by hash
} HostSites;

// 0 for a stack that is empty or one too many.
uint32_t host_sites_number(HostSites *sites, const HostStack *stack);
void host_sites_free(HostSites *sites);
