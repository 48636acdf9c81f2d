#include "common/emulator/exec/address_space.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "common/base/memory.h"

_Static_assert(!(WIDE_SLOT_COUNT & (WIDE_SLOT_COUNT - 1)), "APPEND grows the table from there");

// Smaller allocations come from the C heap, because a process may hold only so many mappings.
enum { SMALLEST_MAPPED_BYTES = 64 * 1024 };

// Huge pages make the first touch and streaming much faster. A vast allocation that is touched
// only here and there would cost far more with them than it uses.
enum { LARGEST_HUGE_PAGED_BYTES = 256 << 20 };

static uint64_t wide_zone_bytes(const AddressSpace *space) {
  return (uint64_t)WIDE_SLOT_COUNT << space->wide_slot_bits;
}

static uint64_t slot_start(const AddressSpace *space, size_t slot) {
  if (slot < WIDE_SLOT_COUNT) return space->range.start + ((uint64_t)slot << space->wide_slot_bits);
  uint64_t narrow_slot = slot - WIDE_SLOT_COUNT;
  return space->range.start + wide_zone_bytes(space) + (narrow_slot << NARROW_SLOT_BITS);
}

static size_t slot_of(const AddressSpace *space, uint64_t address) {
  uint64_t offset = address - space->range.start;
  if (offset < wide_zone_bytes(space)) return offset >> space->wide_slot_bits;
  return WIDE_SLOT_COUNT + ((offset - wide_zone_bytes(space)) >> NARROW_SLOT_BITS);
}

// Half a slot stays empty before the allocation, and at least a quarter after it.
static size_t slots_needed(uint64_t size, int slot_bits) {
  return 1 + ((size + (UINT64_C(3) << (slot_bits - 2))) >> slot_bits);
}

static uint8_t *obtain_bytes(uint64_t size) {
  if (size < SMALLEST_MAPPED_BYTES)
    return allocate(size / 16 + 1, 16); // an atomic on the last byte takes its whole word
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
  address_space_move(space, (DeviceRange){USUAL_RANGE_START, LARGEST_RANGE_BYTES});
  return space;
}

bool address_space_move(AddressSpace *space, DeviceRange range) {
  if (space->allocation_count || range.bytes < SMALLEST_RANGE_BYTES ||
      range.bytes > LARGEST_RANGE_BYTES || !range.start || range.start % SMALLEST_RANGE_BYTES ||
      range.start > HOST_ADDRESS_LIMIT - range.bytes)
    return false;
  space->range = range;
  // Wide slots take as much as they can, short of all of it.
  space->wide_slot_bits = 63 - __builtin_clzll((range.bytes - 1) / WIDE_SLOT_COUNT);
  return true;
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
  if (size > space->range.bytes) return NULL;
  bool wide = kind != ALLOCATION_HEAP &&
              space->next_wide_slot + slots_needed(size, space->wide_slot_bits) <= WIDE_SLOT_COUNT;
  int slot_bits = wide ? space->wide_slot_bits : NARROW_SLOT_BITS;
  size_t next_slot = wide ? space->next_wide_slot : space->next_narrow_slot;
  size_t slot_count = slots_needed(size, slot_bits);
  if (next_slot + slot_count > slot_of(space, space->range.start + space->range.bytes)) {
    space->has_run_out = true;
    return NULL;
  }

  Allocation contents = {.address = slot_start(space, next_slot) + (UINT64_C(1) << (slot_bits - 1)),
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
  if (range_holds(space->range, address)) {
    size_t slot = slot_of(space, address);
    return slot < space->next_narrow_slot ? space->slots[slot] : NULL;
  }
  for (size_t i = 0; i < space->adopted_count; i++)
    if (address - space->adopted[i]->address < space->adopted[i]->size) return space->adopted[i];
  return NULL;
}
