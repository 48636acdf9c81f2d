#include "common/emulator/device/copy_calls.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/base/memory.h"
#include "common/emulator/device/call.h"

// Nothing is ever mapped this low: such an address is NULL plus an index.
enum { LOWEST_HOST_ADDRESS = 4096 };

// The source or the destination of a copy.
typedef struct {
  const char *role;
  uint64_t address, pitch;
  const MemoryRegion *region; // NULL for pageable memory
} Side;

static Side side_of(const ApiCall *call, const char *role, uint64_t address, uint64_t pitch) {
  return (Side){role, address, pitch, regions_find(&call->machine->regions, address)};
}

static Side source_of(const ApiCall *call, const CopyArguments *copy) {
  return side_of(call, "source", copy->source, copy->source_pitch);
}

static Side destination_of(const ApiCall *call, const CopyArguments *copy) {
  return side_of(call, "destination", copy->destination, copy->destination_pitch);
}

static uint8_t *bytes_of(Side side) {
  return side.region->allocation->bytes + (side.address - side.region->allocation->address);
}

static bool is_on_card(Side side) {
  return side.region && (side.region->kind == MEMORY_DEVICE || side.region->kind == MEMORY_MANAGED);
}

static bool fits(Side side, const CopyArguments *copy) {
  return side.region && allocation_holds(side.region->allocation, side.address,
                                         rows_span(side.pitch, copy->width, copy->height));
}

static CudaStatus report_bad_range(const ApiCall *call, Side side) {
  const CopyArguments *copy = &call->request->copy;
  const Allocation *allocation = side.region->allocation;
  char *name = region_name(side.region);
  Finding finding;
  if (allocation->freed) {
    finding = call_failure(call, FINDING_USE_AFTER_FREE, STATUS_INVALID_VALUE,
                           "its %s is %s, which has been freed", side.role, name);
    finding_set_remedy(&finding, "Free memory only after its last use.");
  } else {
    finding = call_failure(call, FINDING_OUT_OF_BOUNDS, STATUS_INVALID_VALUE,
                           "it needs %" PRIu64 " bytes from byte %" PRId64 " of its %s, but %s has "
                           "%" PRIu64 " bytes",
                           rows_span(side.pitch, copy->width, copy->height),
                           (int64_t)(side.address - allocation->address), side.role,
                           side.region->label ? name : "that buffer", allocation->size);
    finding_set_remedy(&finding, "Sizes are in bytes, both here and in the allocation: write "
                                 "count * sizeof(type). A call that fails does nothing at all.");
  }
  free(name);
  regions_add_notes(&call->machine->regions, side.address, &finding);
  call_report(call, finding);
  return STATUS_INVALID_VALUE;
}

static CudaStatus report_host_memory(const ApiCall *call, Side side) {
  Finding finding =
      call_failure(call, FINDING_API_ERROR, STATUS_INVALID_VALUE,
                   "its %s must be device memory, but is an ordinary host address", side.role);
  finding_set_remedy(&finding, "%sPass the pointer that cudaMalloc filled in, with no & before it.",
                     call->request->operation == OP_COPY
                         ? "The destination comes first, and the direction must match the two. "
                         : "");
  call_report(call, finding);
  return STATUS_INVALID_VALUE;
}

// Like the real runtime, this lets device memory pass where the direction promised host memory.
static CudaStatus check_side(const ApiCall *call, Side side, bool must_be_cudas) {
  const CopyArguments *copy = &call->request->copy;
  if (side.address < LOWEST_HOST_ADDRESS)
    return call_misuse(call, STATUS_INVALID_VALUE, "its %s is a NULL pointer", side.role);
  if (copy->height > 1 && side.pitch < copy->width)
    return call_misuse(
        call, call->request->operation == OP_COPY ? STATUS_INVALID_PITCH : STATUS_INVALID_VALUE,
        "its rows are %" PRIu64 " bytes wide, but the %s's pitch is %" PRIu64, copy->width,
        side.role, side.pitch);
  if (side.region) return fits(side, copy) ? STATUS_SUCCESS : report_bad_range(call, side);
  if (is_device_address(side.address))
    return call_misuse(call, STATUS_INVALID_VALUE, "its %s lies in no allocation", side.role);
  return must_be_cudas ? report_host_memory(call, side) : STATUS_SUCCESS;
}

// Rows with no gaps between them are handled as one.
static CopyArguments simplified(CopyArguments copy, bool has_source) {
  if (copy.destination_pitch == copy.width && (!has_source || copy.source_pitch == copy.width)) {
    copy.width = rows_span(copy.width, copy.width, copy.height);
    copy.height = 1;
  }
  return copy;
}

static void add_touches(Footprint *footprint, Side side, const CopyArguments *copy,
                        TouchKind kind) {
  for (uint64_t row = 0; side.region && row < copy->height && row < MAX_FOOTPRINT_TOUCHES; row++)
    *APPEND(footprint->touches, footprint->count) =
        (Touch){side.address + row * side.pitch, copy->width, .kind = kind};
}

static Work work_of(const ApiCall *call) {
  Work work = {0};
  snprintf(work.name, sizeof work.name, "%s", call->request->call);
  return work;
}

static CopyRoute route_of(Side destination, Side source) {
  if (is_on_card(destination) == is_on_card(source))
    return is_on_card(source) ? ROUTE_DEVICE_TO_DEVICE : ROUTE_HOST_TO_HOST;
  if (is_on_card(destination))
    return source.region ? ROUTE_PINNED_TO_DEVICE : ROUTE_PAGEABLE_TO_DEVICE;
  return destination.region ? ROUTE_DEVICE_TO_PINNED : ROUTE_DEVICE_TO_PAGEABLE;
}

static Engine engine_of(const Card *card, CopyRoute route) {
  uint32_t copy_engines = card_attribute(card, ATTRIBUTE_AsyncEngineCount);
  if (route == ROUTE_DEVICE_TO_DEVICE || copy_engines == 0) return ENGINE_COMPUTE;
  bool is_download = route == ROUTE_DEVICE_TO_PAGEABLE || route == ROUTE_DEVICE_TO_PINNED;
  return is_download && copy_engines > 1 ? ENGINE_DOWNLOAD : ENGINE_UPLOAD;
}

static bool host_waits_for(const CopyArguments *copy, Side destination, Side source) {
  if (!destination.region || route_of(destination, source) == ROUTE_HOST_TO_HOST) return true;
  if (copy->is_async) return false;
  return !source.region || source.region->kind != MEMORY_DEVICE ||
         destination.region->kind != MEMORY_DEVICE;
}

static void move_bytes(const ApiCall *call, const CopyArguments *copy, Side destination,
                       Side source) {
  Machine *machine = call->machine;
  Transfer transfer = destination.region ? (source.region ? TRANSFER_NONE : TRANSFER_UPLOAD)
                                         : (source.region ? TRANSFER_DOWNLOAD : TRANSFER_ON_HOST);
  call->reply->transfer = transfer;
  machine->transfer = (TransferInProgress){transfer, *copy, 0};
  for (uint64_t row = 0; (destination.region || source.region) && row < copy->height; row++) {
    uint64_t to = row * destination.pitch, from = row * source.pitch;
    if (destination.region && source.region)
      memmove(bytes_of(destination) + to, bytes_of(source) + from, copy->width);
    observers_host_copy(machine->observers,
                        (HostCopy){.to = destination.region ? destination.address + to : 0,
                                   .from = source.region ? source.address + from : 0,
                                   .bytes = copy->width});
  }
}

static void run_copy(const ApiCall *call, Handle *stream, Side destination, Side source) {
  Machine *machine = call->machine;
  CopyArguments copy = simplified(call->request->copy, true);
  move_bytes(call, &copy, destination, source);

  CopyRoute route = route_of(destination, source);
  uint64_t bytes = copy.width * copy.height;
  machine->usage.copies[route]++;
  machine->usage.copied_bytes[route] += bytes;
  Work work = work_of(call);
  work.is_worth_timing = true;
  work.has_written = source.region != NULL; // pageable bytes come later
  add_touches(&work.footprint, source, &copy, TOUCH_READ);
  add_touches(&work.footprint, destination, &copy, TOUCH_WRITE);
  history_add(call, stream, work, engine_of(call->card, route),
              profile_copy_seconds(call->card->profile, route, bytes));
}

// In the default stream, a copy that reaches another card is ordered with the work of both.
static bool is_on_other_card(const ApiCall *call, Side side) {
  return side.region && side.region->kind == MEMORY_DEVICE &&
         side.region->device != call->request->device;
}

CudaStatus copy_begin(const ApiCall *call) {
  const CopyArguments *copy = &call->request->copy;
  Side destination = destination_of(call, copy), source = source_of(call, copy);
  Handle *stream = timeline_find_stream(call);
  if (!stream) return STATUS_INVALID_HANDLE;
  if (copy->direction > DIRECTION_INFERRED)
    return call_misuse(call, STATUS_INVALID_DIRECTION, "%u is not a cudaMemcpyKind",
                       copy->direction);
  if (copy->width == 0 || copy->height == 0) return STATUS_SUCCESS;
  bool between_devices = copy->direction == DEVICE_TO_DEVICE;
  CudaStatus status =
      check_side(call, destination, between_devices || copy->direction == HOST_TO_DEVICE);
  if (!status)
    status = check_side(call, source, between_devices || copy->direction == DEVICE_TO_HOST);
  if (status) return status;

  bool joins_cards = !call->request->stream &&
                     (is_on_other_card(call, source) || is_on_other_card(call, destination));
  if (joins_cards) timeline_wait_for_all(call);
  if (!call->card->fault) run_copy(call, stream, destination, source);
  return joins_cards || host_waits_for(copy, destination, source)
             ? timeline_wait(call, stream->moment)
             : STATUS_SUCCESS;
}

CudaStatus copy_transfer(const ApiCall *call) {
  TransferInProgress *transfer = &call->machine->transfer;
  bool is_download = transfer->direction == TRANSFER_DOWNLOAD;
  if (!is_download && transfer->direction != TRANSFER_UPLOAD) return STATUS_INVALID_VALUE;
  Side side =
      is_download ? source_of(call, &transfer->copy) : destination_of(call, &transfer->copy);
  if (!fits(side, &transfer->copy)) return STATUS_INVALID_VALUE;
  transfer->done += rows_move_window(bytes_of(side), side.pitch, &transfer->copy, transfer->done,
                                     call->machine->window, is_download);
  return STATUS_SUCCESS;
}

CudaStatus copy_set(const ApiCall *call) {
  Machine *machine = call->machine;
  CopyArguments copy = simplified(call->request->copy, false);
  Side side = destination_of(call, &copy);
  Handle *stream = timeline_find_stream(call);
  if (!stream) return STATUS_INVALID_HANDLE;
  if (copy.width == 0 || copy.height == 0) return STATUS_SUCCESS;
  CudaStatus status = check_side(call, side, true);
  if (status || !side.region || call->card->fault) return status;

  for (uint64_t row = 0; row < copy.height; row++) {
    memset(bytes_of(side) + row * side.pitch, copy.value, copy.width);
    observers_host_copy(machine->observers,
                        (HostCopy){.to = side.address + row * side.pitch, .bytes = copy.width});
  }
  Work work = work_of(call);
  work.has_written = true;
  add_touches(&work.footprint, side, &copy, TOUCH_WRITE);
  // Writing alone is half the traffic of a copy.
  history_add(call, stream, work, ENGINE_COMPUTE,
              profile_copy_seconds(call->card->profile, ROUTE_DEVICE_TO_DEVICE,
                                   copy.width * copy.height / 2));
  bool host_waits = !copy.is_async && side.region->kind != MEMORY_DEVICE;
  return host_waits ? timeline_wait(call, stream->moment) : STATUS_SUCCESS;
}
