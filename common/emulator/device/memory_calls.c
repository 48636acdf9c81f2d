#include "common/emulator/device/memory_calls.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/base/memory.h"
#include "common/emulator/device/call.h"

static CudaStatus register_memory(const ApiCall *call) {
  const AddressSpace *space = call->machine->regions.space;
  uint64_t address = call->request->memory.address, bytes = call->request->memory.bytes;
  if (!card_attribute(call->card, ATTRIBUTE_HostRegisterSupported)) return STATUS_NOT_SUPPORTED;
  if (!address || !bytes || address + bytes < address)
    return call_misuse(call, STATUS_INVALID_VALUE, "the range is empty, or starts at NULL");
  if (address < DEVICE_RANGE_START + DEVICE_RANGE_BYTES && address + bytes > DEVICE_RANGE_START)
    return call_misuse(call, STATUS_INVALID_VALUE,
                       "it takes ordinary host memory, but this was allocated by CUDA");
  for (size_t i = 0; i < space->adopted_count; i++) {
    const Allocation *other = space->adopted[i];
    if (address < other->address + other->size && other->address < address + bytes)
      return call_misuse(call, STATUS_ALREADY_REGISTERED,
                         "part of the range is already registered");
  }
  MemoryRegion *region =
      regions_register(call->machine, call->request->device, address, bytes, call_site(call));
  if (!region) return STATUS_OUT_OF_MEMORY;
  region->is_programs = true;
  call->reply->memory = region_description(region);
  call->reply->memory.bytes += MIRROR_ALIGNMENT;
  return STATUS_SUCCESS;
}

CudaStatus memory_allocate(const ApiCall *call) {
  const MemoryArguments *wanted = &call->request->memory;
  AllocationKind kind = ALLOCATION_DEVICE;
  switch (wanted->kind) {
  case MEMORY_REGISTERED: return register_memory(call);
  case MEMORY_DEVICE: break;
  case MEMORY_PINNED: kind = ALLOCATION_PINNED; break;
  case MEMORY_MANAGED:
    if (!card_attribute(call->card, ATTRIBUTE_ManagedMemory)) return STATUS_NOT_SUPPORTED;
    kind = ALLOCATION_MANAGED;
    break;
  case MEMORY_STREAM_ORDERED:
    if (!card_attribute(call->card, ATTRIBUTE_MemoryPoolsSupported)) return STATUS_NOT_SUPPORTED;
    if (!timeline_find_stream(call)) return STATUS_INVALID_HANDLE;
    break;
  default: return STATUS_INVALID_VALUE;
  }
  if (wanted->bytes == 0) return STATUS_SUCCESS;
  MemoryRegion *region =
      regions_allocate(call->machine, call->request->device, kind, wanted->bytes, call_site(call));
  if (!region) return STATUS_OUT_OF_MEMORY;
  region->is_programs = true;
  call->reply->memory = region_description(region);
  return STATUS_SUCCESS;
}

static const char *releaser(MemoryKind kind) {
  return kind == MEMORY_PINNED       ? "cudaFreeHost"
         : kind == MEMORY_REGISTERED ? "cudaHostUnregister"
                                     : "cudaFree";
}

// Returns NULL if the request may free the region; the caller frees anything else.
static char *objection_to_free(const MemoryArguments *asked, const MemoryRegion *region) {
  if (!region && asked->kind == MEMORY_REGISTERED)
    return copy_string("the memory is not registered");
  if (!region)
    return format_string("the pointer did not come from %s",
                         asked->kind == MEMORY_PINNED ? "cudaMallocHost" : "cudaMalloc");
  if (region->allocation->freed) return copy_string("the memory has already been freed");
  if (!region->is_programs) return copy_string("the memory was not allocated by host code");
  if (strcmp(releaser(region->kind), releaser(asked->kind)) != 0)
    return format_string("this memory must be released with %s", releaser(region->kind));
  if (asked->address != region->allocation->address)
    return format_string("the pointer is %" PRId64 " bytes from the start of its allocation",
                         (int64_t)(asked->address - region->allocation->address));
  return NULL;
}

// To other streams, freeing is like writing every byte.
static void free_in_stream(const ApiCall *call, Handle *stream, const Allocation *allocation) {
  Work work = {.name = "cudaFreeAsync", .footprint = {allocate(1, sizeof(Touch)), 1}};
  *work.footprint.touches = (Touch){allocation->address, allocation->size, .kind = TOUCH_WRITE};
  history_add(call, stream, work, ENGINE_COMPUTE, 0);
}

CudaStatus memory_free(const ApiCall *call) {
  Machine *machine = call->machine;
  const MemoryArguments *asked = &call->request->memory;
  if (!asked->address && asked->kind != MEMORY_REGISTERED) return STATUS_SUCCESS;
  MemoryRegion *region = regions_find(&machine->regions, asked->address);
  char *objection = objection_to_free(asked, region);
  if (objection) {
    CudaStatus status =
        asked->kind == MEMORY_REGISTERED && !region ? STATUS_NOT_REGISTERED : STATUS_INVALID_VALUE;
    Finding finding = call_failure(call, FINDING_API_ERROR, status, "%s", objection);
    free(objection);
    regions_add_notes(&machine->regions, asked->address, &finding);
    finding_set_remedy(&finding, "Release each allocation once, through the pointer that it was "
                                 "given, with the call that matches how it was made.");
    call_report(call, finding);
    return status;
  }
  if (asked->kind == MEMORY_STREAM_ORDERED) {
    Handle *stream = timeline_find_stream(call);
    if (!stream) return STATUS_INVALID_HANDLE;
    free_in_stream(call, stream, region->allocation);
  } else {
    CudaStatus fault = timeline_wait_for_all(call);
    if (fault) return fault;
  }
  regions_release(machine, region, call_site(call));
  return STATUS_SUCCESS;
}

CudaStatus memory_get_free_bytes(const ApiCall *call) {
  const Machine *machine = call->machine;
  uint64_t free_bytes = call->card->profile->memory_bytes - call->card->used_bytes;
  uint64_t allowed = machine->setup.memory_limit - machine->regions.live_bytes;
  call->reply->number = machine->setup.memory_limit && allowed < free_bytes ? allowed : free_bytes;
  return STATUS_SUCCESS;
}

static MemoryRegion *live_region(const ApiCall *call) {
  uint64_t address = call->request->memory.address;
  MemoryRegion *region = regions_find(&call->machine->regions, address);
  return region && allocation_holds(region->allocation, address, 1) ? region : NULL;
}

CudaStatus memory_describe_pointer(const ApiCall *call) {
  const MemoryRegion *region = live_region(call);
  if (region) call->reply->memory = region_description(region);
  return STATUS_SUCCESS;
}

// A harness may name an empty array, whose pointer is NULL, so neither of these ever fails.
CudaStatus memory_name_allocation(const ApiCall *call) {
  MemoryRegion *region = live_region(call);
  if (!region) return STATUS_SUCCESS;
  AllocationLabel label;
  memcpy(&label, call->machine->window, sizeof label);
  clean_string(label.name, sizeof label.name);
  clean_string(label.element_type, sizeof label.element_type);
  regions_set_label(call->machine, region, &label);
  region->is_named_by_harness = true;
  return STATUS_SUCCESS;
}

CudaStatus memory_mark_unwritten(const ApiCall *call) {
  const MemoryArguments *range = &call->request->memory;
  const MemoryRegion *region = live_region(call);
  if (region && allocation_holds(region->allocation, range->address, range->bytes))
    observers_mark_uninitialized(call->machine->observers, range->address, range->bytes);
  return STATUS_SUCCESS;
}

void memory_reset_card(const ApiCall *call) {
  const Regions *regions = &call->machine->regions;
  for (size_t i = regions->count; i-- > 0;) {
    MemoryRegion *region = regions->items[i];
    if (region->device == call->request->device && !region->allocation->freed &&
        (region->is_programs || region->allocation->kind == ALLOCATION_HEAP))
      regions_release(call->machine, region, call_site(call));
  }
  call->card->heap_bytes = 0;
}

void memory_report_leaks(Machine *machine) {
  for (size_t i = 0; !machine->setup.skip_checks && i < machine->regions.count; i++) {
    MemoryRegion *region = machine->regions.items[i];
    if (!region->is_programs || region->allocation->freed || region->is_named_by_harness ||
        region->leak_is_reported)
      continue;
    region->leak_is_reported = true;
    char *name = region_name(region);
    Finding finding =
        finding_make(FINDING_LEAK, place_on_host(region->site), "%s is never released", name);
    free(name);
    finding_set_remedy(&finding, "Call %s after its last use.", releaser(region->kind));
    findings_add(&machine->findings, finding);
  }
}
