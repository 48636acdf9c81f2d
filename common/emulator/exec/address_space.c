#include "common/emulator/exec/address_space.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "common/base/memory.h"

#define WIDE_ZONE_BYTES ((uint64_t)WIDE_SLOT_COUNT << WIDE_SLOT_BITS)
#define SLOT_COUNT (WIDE_SLOT_COUNT + ((DEVICE_RANGE_BYTES - WIDE_ZONE_BYTES) >> NARROW_SLOT_BITS))

_Static_assert(!(WIDE_SLOT_COUNT & (WIDE_SLOT_COUNT - 1)), "APPEND grows the table from there");

// Smaller allocations come from the C heap, because a process may hold only so many mappings.
enum { SMALLEST_MAPPED_BYTES = 64 * 1024 };

// Huge pages make the first touch and streaming much faster. A vast allocation that is touched
// only here and there would cost far more with them than it uses.
enum { LARGEST_HUGE_PAGED_BYTES = 256 << 20 };

static uint64_t slot_start(size_t slot) {
  if (slot < WIDE_SLOT_COUNT) return DEVICE_RANGE_START + ((uint64_t)slot << WIDE_SLOT_BITS);
  uint64_t narrow_slot = slot - WIDE_SLOT_COUNT;
  return DEVICE_RANGE_START + WIDE_ZONE_BYTES + (narrow_slot << NARROW_SLOT_BITS);
}

static size_t slot_of(uint64_t address) {
  uint64_t offset = address - DEVICE_RANGE_START;
  if (offset < WIDE_ZONE_BYTES) return offset >> WIDE_SLOT_BITS;
  return WIDE_SLOT_COUNT + ((offset - WIDE_ZONE_BYTES) >> NARROW_SLOT_BITS);
}

// Half a slot stays empty before the allocation, and at least a quarter after it.
static size_t slots_needed(uint64_t size, int slot_bits) {
  return 1 + ((size + (UINT64_C(3) << (slot_bits - 2))) >> slot_bits);
}

static uint8_t *obtain_bytes(uint64_t size) {
  if (size < SMALLEST_MAPPED_BYTES) return allocate(size < 16 ? 16 : size, 1);
  void *bytes =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (bytes == MAP_FAILED) return NULL;
  if (size <= LARGEST_HUGE_PAGED_BYTES) madvise(bytes, size, MADV_HUGEPAGE);
  return bytes;
}

static void release_bytes(Allocation *allocation) {
  if (allocation->owns_bytes && allocation->size < SMALLEST_MAPPED_BYTES)
    free(allocation->bytes);
  else if (allocation->owns_bytes)
    munmap(allocation->bytes, allocation->size);
  allocation->bytes = NULL;
  allocation->owns_bytes = false;
}

static Allocation *record(AddressSpace *space, Allocation contents) {
  Allocation *allocation = allocate(1, sizeof *allocation);
  *allocation = contents;
  allocation->index = (uint32_t)space->allocation_count;
  *APPEND(space->allocations, space->allocation_count) = allocation;
  return allocation;
}

AddressSpace *address_space_create(void) {
  AddressSpace *space = allocate(1, sizeof *space);
  space->slots = allocate(WIDE_SLOT_COUNT, sizeof *space->slots);
  space->next_wide_slot = 1;
  space->next_narrow_slot = WIDE_SLOT_COUNT;
  return space;
}

void address_space_destroy(AddressSpace *space) {
  if (!space) return;
  for (size_t i = 0; i < space->allocation_count; i++) {
    release_bytes(space->allocations[i]);
    free(space->allocations[i]);
  }
  free(space->allocations);
  free(space->adopted);
  free(space->slots);
  free(space);
}

Allocation *address_space_allocate(AddressSpace *space, AllocationKind kind, uint64_t size,
                                   void *bytes) {
  if (size > DEVICE_RANGE_BYTES) return NULL;
  bool wide = kind != ALLOCATION_HEAP &&
              space->next_wide_slot + slots_needed(size, WIDE_SLOT_BITS) <= WIDE_SLOT_COUNT;
  int slot_bits = wide ? WIDE_SLOT_BITS : NARROW_SLOT_BITS;
  size_t next_slot = wide ? space->next_wide_slot : space->next_narrow_slot;
  size_t slot_count = slots_needed(size, slot_bits);
  if (next_slot + slot_count > SLOT_COUNT) return NULL;

  Allocation contents = {.address = slot_start(next_slot) + (UINT64_C(1) << (slot_bits - 1)),
                         .size = size,
                         .bytes = bytes ? bytes : obtain_bytes(size),
                         .kind = kind,
                         .owns_bytes = !bytes};
  if (!contents.bytes) return NULL;
  Allocation *allocation = record(space, contents);
  while (slot_count--) {
    if (wide)
      space->slots[space->next_wide_slot++] = allocation;
    else
      *APPEND(space->slots, space->next_narrow_slot) = allocation;
  }
  return allocation;
}

Allocation *address_space_adopt(AddressSpace *space, uint64_t address, uint64_t size, void *bytes) {
  Allocation contents = {
      .address = address, .size = size, .bytes = bytes, .kind = ALLOCATION_PINNED};
  return *APPEND(space->adopted, space->adopted_count) = record(space, contents);
}

void address_space_free(AddressSpace *space, Allocation *allocation) {
  release_bytes(allocation);
  allocation->freed = true;
  for (size_t i = 0; i < space->adopted_count; i++)
    if (space->adopted[i] == allocation) space->adopted[i] = space->adopted[--space->adopted_count];
}

Allocation *address_space_find(const AddressSpace *space, uint64_t address) {
  if (is_device_address(address)) {
    size_t slot = slot_of(address);
    return slot < space->next_narrow_slot ? space->slots[slot] : NULL;
  }
  for (size_t i = 0; i < space->adopted_count; i++)
    if (address - space->adopted[i]->address < space->adopted[i]->size) return space->adopted[i];
  return NULL;
}
