// Leads from an address to the allocation or variable that it is in, or nearest to.
#pragma once

#include "common/emulator/exec/machine.h"

typedef struct {
  Space space;
  const Allocation *allocation;
  const Variable *variable;
  int64_t offset; // of the address, from the object's start
  uint64_t size;
  uint8_t *storage;        // the allocation, or all of the space; NULL where there is none
  uint64_t storage_offset; // of the object's start
} MemoryObject;

static inline void find_variable(const VariableList *list, uint64_t address, MemoryObject *object) {
  uint64_t index = (address >> VARIABLE_SLOT_BITS) - 1;
  if (index >= list->count) return;
  const Variable *variable = object->variable = &list->items[index];
  object->offset = (int64_t)address - variable_address(index, variable->offset);
  object->size = variable->size;
  object->storage_offset = variable->offset;
}

// A recursive function has a copy of its variable at each level.
static inline void find_recursion_level(const Warp *warp, MemoryObject *object) {
  const Program *program = warp->worker->program;
  int64_t period = program->recursive_bytes;
  if (!period || object->storage_offset < program->recursive_offset || object->offset < 0) return;
  int64_t shift = (object->offset + (period - (int64_t)object->size) / 2) / period * period;
  if (object->storage_offset + shift + object->size > warp->storage->local_stride) return;
  object->offset -= shift;
  object->storage_offset += shift;
}

static inline const Allocation *find_allocation(const AddressSpace *memory, uint64_t address) {
  uint64_t slot = (address - memory->range.start) >> memory->wide_slot_bits;
  return slot < WIDE_SLOT_COUNT ? memory->slots[slot] : address_space_find(memory, address);
}

static inline MemoryObject find_object(const Warp *warp, Space space, uint64_t address) {
  const Worker *worker = warp->worker;
  const Launch *launch = &worker->running->launch;
  if (space == SPACE_GENERIC) {
    uint64_t window = address & ~(uint64_t)UINT32_MAX;
    space = window == SHARED_WINDOW      ? SPACE_SHARED
            : window == LOCAL_WINDOW     ? SPACE_LOCAL
            : window == PARAMETER_WINDOW ? SPACE_PARAMETER
                                         : SPACE_GLOBAL;
    if (space != SPACE_GLOBAL) address -= window;
  }
  MemoryObject object = {.space = space};
  if (space == SPACE_SHARED) {
    find_variable(&worker->program->shared, address, &object);
    if (object.variable && object.variable->is_dynamic) object.size = launch->dynamic_shared_bytes;
    object.storage = warp->block->shared;
  } else if (space == SPACE_LOCAL) {
    find_variable(&worker->program->local, address, &object);
    find_recursion_level(warp, &object);
    object.storage = warp->storage->local;
  } else if (space == SPACE_PARAMETER) {
    find_variable(&worker->program->parameters, address, &object);
    object.storage = (uint8_t *)launch->parameters;
  } else if ((object.allocation = find_allocation(launch->memory, address))) {
    object.space = object.allocation->kind == ALLOCATION_CONSTANT ? SPACE_CONSTANT : SPACE_GLOBAL;
    object.offset = (int64_t)(address - object.allocation->address);
    object.size = object.allocation->size;
    object.storage = object.allocation->bytes;
  }
  return object;
}

static inline bool object_holds(const MemoryObject *object, uint64_t bytes) {
  return object->storage && (uint64_t)object->offset < object->size &&
         bytes <= object->size - (uint64_t)object->offset;
}

static inline bool object_permits(const MemoryObject *object, Action action) {
  if (action == ACTION_LOAD || object->space == SPACE_GLOBAL || object->space == SPACE_SHARED)
    return true;
  return action == ACTION_STORE && object->space == SPACE_LOCAL;
}

// invalid_access.c. Returns false if the access ends the kernel.
bool warp_access_invalidly(Warp *warp, const Instruction *instruction, uint32_t lane,
                           uint64_t address, const MemoryObject *object);
