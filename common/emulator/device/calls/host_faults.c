// Explains the faults that host code has: in protected pages, in device memory, or anywhere else.
#include <stdlib.h>

#include "common/emulator/device/api_call.h"

static void report_host_race(const ApiCall *call, const ProtectedRange *range, bool is_write) {
  const Regions *regions = &call->driver->regions;
  uint64_t address = call->request->fault.address;
  char *element = regions_describe_address(regions, address);
  Finding finding = finding_make(
      FINDING_RACE, place_on_host(call_site(call)),
      "the host %s %s, which %s at " OTHER_PLACE " %s, without waiting for that to finish",
      is_write ? "writes" : "reads", element, range->work.name, touch_verb(range->touch.kind));
  free(element);
  finding_set_other(&finding, place_on_host(range->work.site));
  finding_add_note(&finding, finding.other, "%s is started here", range->work.name);
  finding_add_note(&finding, range->touch.place, "%s %s it here", range->work.name,
                   touch_verb(range->touch.kind));
  regions_add_notes(regions, address, &finding);
  finding_set_remedy(&finding, "Launches and asynchronous copies return before their work is done. "
                               "Call cudaStreamSynchronize or cudaDeviceSynchronize first.");
  driver_add_finding(call->driver, finding);
}

static Finding explain_mapped_memory(const ApiCall *call, const MemoryRegion *region,
                                     const char *verb, const char *element) {
  Place place = place_on_host(call_site(call));
  if (!region->allocation->freed)
    return finding_make(FINDING_OUT_OF_BOUNDS, place, "the host %s %s, which is outside it", verb,
                        element);
  Finding finding = finding_make(FINDING_USE_AFTER_FREE, place,
                                 "the host %s %s, which has been freed", verb, element);
  finding_set_remedy(&finding, "Free memory only after its last use.");
  return finding;
}

static Finding explain_device_memory(const ApiCall *call, const char *verb, const char *element) {
  Finding finding =
      finding_make(FINDING_DEVICE_POINTER, place_on_host(call_site(call)),
                   "the host %s %s, but only kernels can reach device memory", verb, element);
  finding_set_remedy(&finding,
                     "Host code may pass a device pointer on, but never follow it. Move the data "
                     "with cudaMemcpy, and release the memory with cudaFree, not free or delete.");
  return finding;
}

// The C library looks for its own header just before what it is given.
static bool is_host_free(const ApiCall *call, const MemoryRegion *region) {
  enum { LONGEST_HEADER_BYTES = 32 };
  return region && call->request->fault.is_in_library &&
         region->allocation->address - call->request->fault.address - 1 < LONGEST_HEADER_BYTES;
}

static Finding explain_host_free(const ApiCall *call, const MemoryRegion *region) {
  char *name = region_name(region);
  Finding finding = finding_make(FINDING_DEVICE_POINTER, place_on_host(call_site(call)),
                                 "free or delete is given %s, which only %s can release", name,
                                 releasing_call(region->kind));
  free(name);
  finding_set_remedy(&finding, "Release memory with the call that matches how it was made.");
  return finding;
}

static Finding explain_crash(const ApiCall *call, const char *verb) {
  Place place = place_on_host(call_site(call));
  uint64_t address = call->request->fault.address;
  if (call->request->fault.stack_is_full) {
    Finding finding = finding_make(FINDING_UNDEFINED_BEHAVIOR, place,
                                   "the program crashed because its stack is full");
    finding_set_remedy(&finding, "The stack holds only a few megabytes. Get large arrays from "
                                 "malloc, and check that recursion ends.");
    return finding;
  }
  Finding finding = finding_make(
      FINDING_UNDEFINED_BEHAVIOR, place, "the program crashed: the host %s %s", verb,
      address < page_ceiling(1) ? "through a NULL pointer" : "memory that is not its own");
  finding_set_remedy(&finding, "Check that each host pointer on this line was set, and that its "
                               "array is as long as the index or the byte count needs.");
  return finding;
}

CudaStatus answer_host_fault(const ApiCall *call) {
  const Regions *regions = &call->driver->regions;
  uint64_t address = call->request->fault.address;
  const MemoryRegion *region = regions_find(regions, address);
  bool is_shared = region && (region->kind == MEMORY_PINNED || region->kind == MEMORY_MANAGED);
  if (is_shared && region_is_mapped(region) &&
      address - region->allocation->address < page_ceiling(region->allocation->size)) {
    bool is_write = call->request->fault.is_write;
    ProtectedRange race;
    if (protection_admit_host(&call->driver->regions.protection, address, &is_write, &race))
      report_host_race(call, &race, is_write);
    call->reply->number = true;
    return STATUS_SUCCESS;
  }
  const char *verb = call->request->fault.is_write ? "writes" : "reads";
  char *element = regions_describe_address(regions, address);
  Finding finding = !range_holds(regions->space->range, address) ? explain_crash(call, verb)
                    : is_host_free(call, region)                 ? explain_host_free(call, region)
                    : is_shared ? explain_mapped_memory(call, region, verb, element)
                                : explain_device_memory(call, verb, element);
  free(element);
  regions_add_notes(regions, address, &finding);
  findings_add(&call->driver->findings, finding); // it ends the program, so also with checks off
  return STATUS_SUCCESS;
}

CudaStatus answer_read_pages(const ApiCall *call) {
  Driver *driver = call->driver;
  call->reply->number = protection_take_changes(&driver->regions.protection, driver->window,
                                                WINDOW_BYTES / sizeof(PageChange));
  return STATUS_SUCCESS;
}
