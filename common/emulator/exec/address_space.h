// The addresses that kernels see, and the table that leads from an address to its allocation.
//
// Each allocation lies in the middle of a slot of its own, and slots are never reused. So a bad
// index lands in the empty part of the same slot, and a freed address stays recognisable.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/emulator/abi/addresses.h"
#include "common/emulator/ir/allocation.h"

// The first allocations get wide slots, and later ones narrow slots. In the largest range a wide
// one holds any 32-bit index of an 8-byte element, and there are four million narrow ones.
enum { WIDE_SLOT_COUNT = 1024, NARROW_SLOT_BITS = 22 };

typedef struct {
  DeviceRange range;
  int wide_slot_bits;
  bool has_run_out;   // of addresses
  Allocation **slots; // as many as are in use
  size_t next_wide_slot, next_narrow_slot;
  Allocation **allocations; // by index
  size_t allocation_count;
  Allocation **adopted; // the live ones outside the device range
  size_t adopted_count;
} AddressSpace;

// It starts with the usual range.
AddressSpace *address_space_create(void);
void address_space_destroy(AddressSpace *space);

// Fails for a range that cannot be used, and once there is an allocation.
bool address_space_move(AddressSpace *space, DeviceRange range);

// With `bytes` NULL the space supplies zeroed memory that costs nothing until it is touched.
// Otherwise the caller owns `bytes`, which must be aligned to 16. Returns NULL when addresses or
// memory have run out.
Allocation *address_space_allocate(AddressSpace *space, AllocationKind kind, uint64_t size,
                                   void *bytes);

// Makes host memory reachable at its own address, outside the device range (cudaHostRegister).
// `bytes` must equal `address` modulo 16.
Allocation *address_space_adopt(AddressSpace *space, uint64_t address, uint64_t size, void *bytes);

void address_space_free(AddressSpace *space, Allocation *allocation);

// The allocation, live or freed, in whose slot `address` lies: it may still be out of bounds.
Allocation *address_space_find(const AddressSpace *space, uint64_t address);
