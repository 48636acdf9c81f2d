// The addresses that kernels see, and the table that leads from an address to its allocation.
//
// Each allocation lies in the middle of a slot of its own, and slots are never reused. So a stray
// index lands in the empty part of the same slot, and a freed address stays recognisable.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Clear of the executable, the heap, the stack and AddressSanitizer's ranges, so that the host
// program can reserve all of it.
#define DEVICE_RANGE_START UINT64_C(0x200000000000)
#define DEVICE_RANGE_BYTES UINT64_C(0x300000000000)

// The first allocations get slots that hold any 32-bit index of an 8-byte element. Later ones get
// narrow slots, of which there are four million.
enum { WIDE_SLOT_BITS = 35, WIDE_SLOT_COUNT = 1024, NARROW_SLOT_BITS = 22 };

// Slot 0 holds no allocation but the 4 GiB windows through which generic addresses reach the
// other state spaces.
#define SHARED_WINDOW (DEVICE_RANGE_START + (UINT64_C(1) << 32))
#define LOCAL_WINDOW (DEVICE_RANGE_START + (UINT64_C(3) << 32))
#define PARAMETER_WINDOW (DEVICE_RANGE_START + (UINT64_C(5) << 32))

typedef enum {
  ALLOCATION_DEVICE,   // cudaMalloc and its relatives
  ALLOCATION_PINNED,   // shared with the host program
  ALLOCATION_MANAGED,  // likewise
  ALLOCATION_VARIABLE, // __device__
  ALLOCATION_CONSTANT, // __constant__: kernels cannot write it
  ALLOCATION_HEAP,     // malloc in a kernel
} AllocationKind;

// Stays where it is, also once freed, until the address space is destroyed.
typedef struct {
  uint64_t address; // a multiple of 2 MiB, unless it was adopted
  uint64_t size;
  uint8_t *bytes; // NULL once freed
  uint32_t index; // 0, 1, 2... in order of creation, for tables kept elsewhere
  AllocationKind kind;
  bool freed;
  bool owns_bytes;
} Allocation;

typedef struct {
  Allocation **slots; // as many as are in use
  size_t next_wide_slot, next_narrow_slot;
  Allocation **allocations; // by index
  size_t allocation_count;
  Allocation **adopted; // the live ones outside the device range
  size_t adopted_count;
} AddressSpace;

AddressSpace *address_space_create(void);
void address_space_destroy(AddressSpace *space);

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

static inline bool is_device_address(uint64_t address) {
  return address - DEVICE_RANGE_START < DEVICE_RANGE_BYTES;
}

static inline bool allocation_holds(const Allocation *allocation, uint64_t address, uint64_t size) {
  uint64_t offset = address - allocation->address;
  return !allocation->freed && offset <= allocation->size && size <= allocation->size - offset;
}
