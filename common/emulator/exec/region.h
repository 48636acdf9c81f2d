// Leads from an address to the allocation or variable that it is in, or nearest to.
#pragma once

#include "common/emulator/exec/machine.h"

typedef struct {
  Space space;
  const Allocation *allocation;
  const Variable *variable;
  int64_t offset; // of the address, from the region's start
  uint64_t size;
  uint8_t *storage;        // the allocation, or all of the space; NULL where there is none
  uint64_t storage_offset; // of the region's start
} Region;

static inline void find_variable(const VariableList *list, uint64_t address, Region *region) {
  uint64_t index = (address >> VARIABLE_SLOT_BITS) - 1;
  if (index >= list->count) return;
  const Variable *variable = region->variable = &list->items[index];
  region->offset = (int64_t)address - variable_address(index, variable->offset);
  region->size = variable->size;
  region->storage_offset = variable->offset;
}

// A recursive function has a copy of its variable at each level.
static inline void find_recursion_level(const Warp *warp, Region *region) {
  const Program *program = warp->worker->program;
  int64_t period = program->recursive_bytes;
  if (!period || region->storage_offset < program->recursive_offset || region->offset < 0) return;
  int64_t shift = (region->offset + (period - (int64_t)region->size) / 2) / period * period;
  if (region->storage_offset + shift + region->size > warp->storage->local_stride) return;
  region->offset -= shift;
  region->storage_offset += shift;
}

static inline const Allocation *find_allocation(const AddressSpace *memory, uint64_t address) {
  uint64_t slot = (address - DEVICE_RANGE_START) >> WIDE_SLOT_BITS;
  return slot < WIDE_SLOT_COUNT ? memory->slots[slot] : address_space_find(memory, address);
}

static inline Region find_region(const Warp *warp, Space space, uint64_t address) {
  const Worker *worker = warp->worker;
  const Launch *launch = &worker->grid->launch;
  if (space == SPACE_GENERIC) {
    uint64_t window = address & ~(uint64_t)UINT32_MAX;
    space = window == SHARED_WINDOW      ? SPACE_SHARED
            : window == LOCAL_WINDOW     ? SPACE_LOCAL
            : window == PARAMETER_WINDOW ? SPACE_PARAMETER
                                         : SPACE_GLOBAL;
    if (space != SPACE_GLOBAL) address -= window;
  }
  Region region = {.space = space};
  if (space == SPACE_SHARED) {
    find_variable(&worker->program->shared, address, &region);
    if (region.variable && region.variable->is_dynamic) region.size = launch->dynamic_shared_bytes;
    region.storage = warp->block->shared;
  } else if (space == SPACE_LOCAL) {
    find_variable(&worker->program->local, address, &region);
    find_recursion_level(warp, &region);
    region.storage = warp->storage->local;
  } else if (space == SPACE_PARAMETER) {
    find_variable(&worker->program->parameters, address, &region);
    region.storage = (uint8_t *)launch->parameters;
  } else if ((region.allocation = find_allocation(launch->memory, address))) {
    region.space = region.allocation->kind == ALLOCATION_CONSTANT ? SPACE_CONSTANT : SPACE_GLOBAL;
    region.offset = (int64_t)(address - region.allocation->address);
    region.size = region.allocation->size;
    region.storage = region.allocation->bytes;
  }
  return region;
}

static inline bool region_holds(const Region *region, uint64_t bytes) {
  return region->storage && (uint64_t)region->offset < region->size &&
         bytes <= region->size - (uint64_t)region->offset;
}

static inline bool region_permits(const Region *region, Action action) {
  if (action == ACTION_LOAD || region->space == SPACE_GLOBAL || region->space == SPACE_SHARED)
    return true;
  return action == ACTION_STORE && region->space == SPACE_LOCAL;
}

// strays.c. Returns false if the access ends the kernel.
bool warp_stray(Warp *warp, const Instruction *instruction, uint32_t lane, uint64_t address,
                const Region *region);
