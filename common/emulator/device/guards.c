#include "common/emulator/device/guards.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/base/memory.h"
#include "common/emulator/device/call.h"

// A program that never asks for its changes must not fill the device's memory with them.
enum { MAX_WAITING_CHANGES = 1 << 22 };

static void change(Guards *guards, PageChange pages) {
  if (guards->change_count < MAX_WAITING_CHANGES)
    *APPEND(guards->changes, guards->change_count) = pages;
}

static bool overlap(PageChange a, PageChange b) {
  return a.address < b.address + b.bytes && b.address < a.address + a.bytes;
}

// Gives `pages` their state, except where a guard needs a stricter one.
static void set_pages(Guards *guards, PageChange pages) {
  change(guards, pages);
  for (PageState state = pages.state + 1; state <= PAGES_CLOSED; state++) {
    for (size_t i = 0; i < guards->count; i++) {
      PageChange other = guards->items[i].pages;
      if (other.state != state || !overlap(pages, other)) continue;
      uint64_t start = pages.address > other.address ? pages.address : other.address;
      uint64_t end = pages.address + pages.bytes, other_end = other.address + other.bytes;
      change(guards, (PageChange){start, (end < other_end ? end : other_end) - start, state});
    }
  }
}

// A system call such as read() fails on a guarded page rather than faulting. So pages that the
// work only partly covers are left open, unless it covers no whole page.
static PageChange pages_of(const Touch *touch, const Allocation *allocation) {
  uint64_t end = touch->address + touch->bytes;
  if (end == allocation->address + allocation->size) end = page_ceiling(end);
  uint64_t first = page_ceiling(touch->address), last = page_floor(end);
  if (first >= last) first = page_floor(touch->address), last = page_ceiling(end);
  return (PageChange){first, last - first,
                      touch->kind == TOUCH_READ ? PAGES_READ_ONLY : PAGES_CLOSED};
}

static bool is_same_guard(const Guard *a, const Guard *b) {
  return a->touch.address == b->touch.address && a->touch.bytes == b->touch.bytes &&
         a->touch.kind == b->touch.kind && a->stamp.lane == b->stamp.lane;
}

void guards_add(Guards *guards, const Regions *regions, const Work *work) {
  for (size_t t = 0; t < work->footprint.count; t++) {
    const Touch *touch = &work->footprint.touches[t];
    const MemoryRegion *region = regions_find(regions, touch->address);
    if (!region || !region_is_mapped(region)) continue;
    Guard guard = {pages_of(touch, region->allocation), *touch, work->stamp, .site = work->site};
    memcpy(guard.work_name, work->name, sizeof guard.work_name);
    size_t i = 0;
    while (i < guards->count && !is_same_guard(&guards->items[i], &guard)) i++;
    if (i == MAX_GUARDS) continue;
    guards->items[i] = guard;
    if (i < guards->count) continue;
    guards->count++;
    set_pages(guards, guard.pages);
  }
}

static void lift(Guards *guards, size_t index) {
  PageChange pages = guards->items[index].pages;
  guards->items[index] = guards->items[--guards->count];
  pages.state = PAGES_OPEN;
  set_pages(guards, pages);
}

void guards_retire(Guards *guards, const Moment *host) {
  for (size_t i = guards->count; i-- > 0;)
    if (comes_before(guards->items[i].stamp, host)) lift(guards, i);
}

void guards_unmap(Guards *guards, uint64_t address, uint64_t bytes) {
  PageChange pages = {address, page_ceiling(bytes), PAGES_UNMAPPED};
  for (size_t i = guards->count; i-- > 0;)
    if (overlap(guards->items[i].pages, pages)) guards->items[i] = guards->items[--guards->count];
  change(guards, pages);
}

void guards_free(Guards *guards) {
  free(guards->changes);
  guards->changes = NULL;
  guards->change_count = guards->changes_sent = 0;
}

CudaStatus guards_send_changes(const ApiCall *call) {
  Guards *guards = &call->machine->guards;
  size_t count = guards->change_count - guards->changes_sent;
  if (count > WINDOW_BYTES / sizeof(PageChange)) count = WINDOW_BYTES / sizeof(PageChange);
  if (count)
    memcpy(call->machine->window, guards->changes + guards->changes_sent,
           count * sizeof(PageChange));
  call->reply->number = count;
  guards->changes_sent += count;
  if (guards->changes_sent == guards->change_count) guards_free(guards);
  return STATUS_SUCCESS;
}

static void report_host_race(const ApiCall *call, const Guard *guard, bool is_write) {
  const Regions *regions = &call->machine->regions;
  uint64_t address = call->request->fault.address;
  char *element = regions_describe_address(regions, address);
  Finding finding = finding_make(
      FINDING_RACE, place_on_host(call_site(call)),
      "the host %s %s, which %s at " OTHER_PLACE " %s, without waiting for that to finish",
      is_write ? "writes" : "reads", element, guard->work_name, touch_verb(guard->touch.kind));
  free(element);
  finding_set_other(&finding, place_on_host(guard->site));
  finding_add_note(&finding, finding.other, "%s is started here", guard->work_name);
  finding_add_note(&finding, guard->touch.place, "%s %s it here", guard->work_name,
                   touch_verb(guard->touch.kind));
  regions_add_notes(regions, address, &finding);
  finding_set_remedy(&finding, "Launches and asynchronous copies return before their work is done. "
                               "Call cudaStreamSynchronize or cudaDeviceSynchronize first.");
  call_report(call, finding);
}

// Reports a race if the very byte is in use, and lets the host go on either way.
static void explain_guarded_page(const ApiCall *call) {
  Guards *guards = &call->machine->guards;
  uint64_t address = call->request->fault.address;
  PageChange page = {page_floor(address), page_ceiling(1), PAGES_OPEN};
  bool is_closed = false;
  for (size_t i = 0; i < guards->count; i++)
    is_closed |=
        guards->items[i].pages.state == PAGES_CLOSED && overlap(guards->items[i].pages, page);
  bool is_write = call->request->fault.is_write || !is_closed, is_reported = false;

  for (size_t i = guards->count; i-- > 0;) {
    const Guard *guard = &guards->items[i];
    if (address - guard->touch.address >= guard->touch.bytes) continue;
    if (!is_write && guard->touch.kind == TOUCH_READ) continue;
    if (!is_reported) report_host_race(call, guard, is_write);
    is_reported = true;
    lift(guards, i);
  }
  change(guards, page);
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

CudaStatus guards_explain_fault(const ApiCall *call) {
  const Regions *regions = &call->machine->regions;
  uint64_t address = call->request->fault.address;
  const MemoryRegion *region = regions_find(regions, address);
  bool is_shared = region && (region->kind == MEMORY_PINNED || region->kind == MEMORY_MANAGED);
  if (is_shared && region_is_mapped(region) &&
      address - region->allocation->address < page_ceiling(region->allocation->size)) {
    explain_guarded_page(call);
    call->reply->number = true;
    return STATUS_SUCCESS;
  }
  const char *verb = call->request->fault.is_write ? "writes" : "reads";
  char *element = regions_describe_address(regions, address);
  Finding finding = !is_device_address(address) ? explain_crash(call, verb)
                    : is_shared                 ? explain_mapped_memory(call, region, verb, element)
                                                : explain_device_memory(call, verb, element);
  free(element);
  regions_add_notes(regions, address, &finding);
  findings_add(&call->machine->findings, finding); // it ends the program, so also with checks off
  return STATUS_SUCCESS;
}
