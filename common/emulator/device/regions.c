#include "common/emulator/device/regions.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "common/emulator/device/machine.h"

// What a card takes for the smallest allocation.
enum { ALLOCATION_GRAIN = 512 };

static uint64_t page_bytes(void) { return (uint64_t)sysconf(_SC_PAGESIZE); }
uint64_t page_floor(uint64_t address) { return address & -page_bytes(); }
uint64_t page_ceiling(uint64_t address) { return page_floor(address + page_bytes() - 1); }

static uint64_t card_bytes(uint64_t bytes) {
  return (bytes + ALLOCATION_GRAIN - 1) / ALLOCATION_GRAIN * ALLOCATION_GRAIN;
}

void regions_start(Regions *regions) {
  *regions = (Regions){.space = address_space_create(), .file_used_bytes = WINDOW_BYTES};
}

void regions_free(Regions *regions) {
  for (size_t i = 0; i < regions->count; i++) {
    free(regions->items[i]->label);
    free(regions->items[i]);
  }
  free(regions->items);
  address_space_destroy(regions->space);
}

// The extra bytes leave room to align a mirror.
static uint64_t file_bytes(MemoryKind kind, uint64_t bytes) {
  return page_ceiling(kind == MEMORY_REGISTERED ? bytes + MIRROR_ALIGNMENT : bytes);
}

static bool has_room(const Machine *machine, int device, MemoryKind kind, uint64_t bytes) {
  const Regions *regions = &machine->regions;
  const Card *card = &machine->cards[device];
  uint64_t limit = machine->setup.memory_limit;
  if (bytes >= DEVICE_RANGE_BYTES || (limit && regions->live_bytes + bytes > limit)) return false;
  if (kind == MEMORY_DEVICE)
    return card->used_bytes + card_bytes(bytes) <= card->profile->memory_bytes;
  uint64_t host_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * page_bytes();
  if (kind != MEMORY_MANAGED && regions->pinned_bytes + bytes > host_bytes) return false;
  return regions->file_used_bytes + file_bytes(kind, bytes) <= machine->setup.shared_file_bytes;
}

void regions_note_peaks(Machine *machine) {
  const Regions *regions = &machine->regions;
  DeviceUsage *usage = &machine->usage;
  uint64_t device_bytes = regions->live_bytes - regions->pinned_bytes;
  if (usage->peak_device_bytes < device_bytes) usage->peak_device_bytes = device_bytes;
  if (usage->peak_managed_bytes < regions->managed_bytes)
    usage->peak_managed_bytes = regions->managed_bytes;
}

// `sign` is 1 for a new region and -1 for a freed one.
static void account(Machine *machine, const MemoryRegion *region, int sign) {
  uint64_t bytes = region->allocation->size;
  machine->regions.live_bytes += sign * bytes;
  if (region->kind == MEMORY_DEVICE)
    machine->cards[region->device].used_bytes += sign * card_bytes(bytes);
  else if (region->kind == MEMORY_MANAGED)
    machine->regions.managed_bytes += sign * bytes;
  else
    machine->regions.pinned_bytes += sign * bytes;
  regions_note_peaks(machine);
}

static MemoryRegion *record(Machine *machine, MemoryRegion contents) {
  Regions *regions = &machine->regions;
  const Allocation *allocation = contents.allocation;
  if (!allocation) return NULL;
  if (contents.kind != MEMORY_DEVICE) {
    contents.file_offset = regions->file_used_bytes;
    regions->file_used_bytes += file_bytes(contents.kind, allocation->size);
    regions->has_had_shared_memory = true;
  }
  MemoryRegion *region = *APPEND(regions->items, regions->count) = allocate(1, sizeof *region);
  *region = contents;
  account(machine, region, 1);
  observers_allocated(machine->observers, allocation, region->site);
  return region;
}

MemoryRegion *regions_allocate(Machine *machine, int device, AllocationKind kind, uint64_t bytes,
                               uint32_t site) {
  MemoryKind memory = kind == ALLOCATION_PINNED    ? MEMORY_PINNED
                      : kind == ALLOCATION_MANAGED ? MEMORY_MANAGED
                                                   : MEMORY_DEVICE;
  if (!has_room(machine, device, memory, bytes)) return NULL;
  uint8_t *shared = machine->window + machine->regions.file_used_bytes;
  Allocation *allocation = address_space_allocate(machine->regions.space, kind, bytes,
                                                  memory == MEMORY_DEVICE ? NULL : shared);
  return record(machine, (MemoryRegion){allocation, memory, device, .site = site});
}

MemoryRegion *regions_register(Machine *machine, int device, uint64_t address, uint64_t bytes,
                               uint32_t site) {
  if (!has_room(machine, device, MEMORY_REGISTERED, bytes)) return NULL;
  uint8_t *mirror = machine->window + machine->regions.file_used_bytes + address % MIRROR_ALIGNMENT;
  Allocation *allocation = address_space_adopt(machine->regions.space, address, bytes, mirror);
  return record(machine, (MemoryRegion){allocation, MEMORY_REGISTERED, device, .site = site});
}

void regions_release(Machine *machine, MemoryRegion *region, uint32_t site) {
  Regions *regions = &machine->regions;
  Allocation *allocation = region->allocation;
  if (region_is_mapped(region))
    guards_unmap(&machine->guards, allocation->address, allocation->size);
  if (region->file_offset) {
    uint64_t bytes = file_bytes(region->kind, allocation->size);
    madvise(machine->window + region->file_offset, bytes, MADV_REMOVE);
    if (region->file_offset + bytes == regions->file_used_bytes) regions->file_used_bytes -= bytes;
  }
  account(machine, region, -1);
  observers_freed(machine->observers, allocation, site);
  region->freed_site = site;
  address_space_free(regions->space, allocation);
}

void regions_set_label(Machine *machine, MemoryRegion *region, const AllocationLabel *label) {
  if (!region->label) region->label = allocate(1, sizeof *region->label);
  *region->label = *label;
  observers_name_allocation(machine->observers, region->allocation, label->name,
                            label->element_type[0] ? label->element_type : NULL,
                            label->element_bytes);
}

MemoryRegion *regions_find(const Regions *regions, uint64_t address) {
  const Allocation *allocation = address_space_find(regions->space, address);
  return allocation ? regions->items[allocation->index] : NULL;
}

bool region_is_mapped(const MemoryRegion *region) {
  return !region->allocation->freed &&
         (region->kind == MEMORY_PINNED || region->kind == MEMORY_MANAGED);
}

MemoryArguments region_description(const MemoryRegion *region) {
  return (MemoryArguments){region->allocation->address, region->allocation->size,
                           region->file_offset, region->kind, region->device};
}

char *region_name(const MemoryRegion *region) {
  static const char *const kinds[] = {[MEMORY_DEVICE] = "device",
                                      [MEMORY_PINNED] = "pinned",
                                      [MEMORY_MANAGED] = "managed",
                                      [MEMORY_REGISTERED] = "registered"};
  if (region->label) return copy_string(region->label->name);
  return format_string("a %s buffer of %" PRIu64 " bytes", kinds[region->kind],
                       region->allocation->size);
}

char *regions_describe_address(const Regions *regions, uint64_t address) {
  const MemoryRegion *region = regions_find(regions, address);
  if (!region) return format_string("device address 0x%" PRIx64, address);
  int64_t offset = (int64_t)(address - region->allocation->address);
  if (region->label && region->label->element_bytes && offset >= 0)
    return format_string("%s[%" PRId64 "]", region->label->name,
                         offset / region->label->element_bytes);
  char *name = region_name(region);
  char *description = format_string("byte %" PRId64 " of %s", offset, name);
  free(name);
  return description;
}

void regions_add_notes(const Regions *regions, uint64_t address, Finding *finding) {
  const MemoryRegion *region = regions_find(regions, address);
  if (!region) return;
  const char *name = region->label ? region->label->name : "the buffer";
  if (!region->is_named_by_harness)
    finding_add_note(finding, place_on_host(region->site), "%s was allocated here", name);
  if (region->allocation->freed)
    finding_add_note(finding, place_on_host(region->freed_site), "%s was freed here", name);
}
