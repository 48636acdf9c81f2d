// The program's memory: what each allocation is, who made it, and how it is named in a finding.
#pragma once

#include "common/diag/finding.h"
#include "common/emulator/abi/protocol.h"
#include "common/emulator/exec/address_space.h"

struct Machine;

typedef struct {
  Allocation *allocation;
  MemoryKind kind; // never MEMORY_STREAM_ORDERED: that is device memory
  int device;
  uint64_t file_offset; // in the shared file; 0 for device memory
  uint32_t site, freed_site;
  bool is_programs; // made by a call of the host's, so that it is the program's to free
  bool is_named_by_harness, leak_is_reported;
  AllocationLabel *label; // or NULL
} MemoryRegion;

typedef struct {
  AddressSpace *space;
  MemoryRegion **items; // by Allocation.index
  size_t count;
  uint64_t file_used_bytes;
  uint64_t live_bytes, pinned_bytes, managed_bytes;
  bool has_had_shared_memory;
} Regions;

uint64_t page_floor(uint64_t address);
uint64_t page_ceiling(uint64_t address);

void regions_start(Regions *regions);
void regions_free(Regions *regions);

// Both return NULL when there is no room. The memory is zeroed.
MemoryRegion *regions_allocate(struct Machine *machine, int device, AllocationKind kind,
                               uint64_t bytes, uint32_t site);
MemoryRegion *regions_register(struct Machine *machine, int device, uint64_t address,
                               uint64_t bytes, uint32_t site);
void regions_release(struct Machine *machine, MemoryRegion *region, uint32_t site);

// Raises the usage's peaks to what is allocated now.
void regions_note_peaks(struct Machine *machine);

void regions_set_label(struct Machine *machine, MemoryRegion *region, const AllocationLabel *label);

// The region, live or freed, that `address` is in or near; NULL for pageable memory and junk.
MemoryRegion *regions_find(const Regions *regions, uint64_t address);

// Whether the program has it mapped at its device address.
bool region_is_mapped(const MemoryRegion *region);
MemoryArguments region_description(const MemoryRegion *region);

// "y" or "a device region of 4000 bytes". The caller frees the result.
char *region_name(const MemoryRegion *region);

// "y[3]" or "byte 12 of a device region of 4000 bytes". The caller frees the result.
char *regions_describe_address(const Regions *regions, uint64_t address);

// Says where the region at `address` was allocated and freed.
void regions_add_notes(const Regions *regions, uint64_t address, Finding *finding);
