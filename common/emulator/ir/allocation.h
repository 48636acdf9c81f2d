// A piece of device memory. A module's variables are bound to these before its kernels are decoded.
#pragma once

#include <stdbool.h>
#include <stdint.h>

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
  bool allows_races; // by leave of a lab
  bool owns_bytes;
} Allocation;

// The host can write it without the device knowing.
static inline bool allocation_is_host_visible(const Allocation *allocation) {
  return allocation->kind == ALLOCATION_PINNED || allocation->kind == ALLOCATION_MANAGED;
}

static inline bool allocation_holds(const Allocation *allocation, uint64_t address, uint64_t size) {
  uint64_t offset = address - allocation->address;
  return !allocation->freed && offset <= allocation->size && size <= allocation->size - offset;
}
