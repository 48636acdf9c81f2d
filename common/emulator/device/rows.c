#include "common/emulator/device/rows.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/base/memory.h"

// Nothing is ever mapped this low: such an address is NULL plus an index.
enum { LOWEST_HOST_ADDRESS = 4096 };

Rows rows_of_source(const Regions *regions, const CopyArguments *copy) {
  return (Rows){"source", copy->source, copy->source_pitch, regions_find(regions, copy->source)};
}

Rows rows_of_destination(const Regions *regions, const CopyArguments *copy) {
  return (Rows){"destination", copy->destination, copy->destination_pitch,
                regions_find(regions, copy->destination)};
}

uint8_t *rows_bytes(Rows rows) {
  return rows.region->allocation->bytes + (rows.address - rows.region->allocation->address);
}

bool rows_fit(Rows rows, const CopyArguments *copy) {
  return rows.region && allocation_holds(rows.region->allocation, rows.address,
                                         rows_span(rows.pitch, copy->width, copy->height));
}

static CudaStatus report_bad_range(const ApiCall *call, Rows rows) {
  const CopyArguments *copy = &call->request->copy;
  const Allocation *allocation = rows.region->allocation;
  char *name = region_name(rows.region);
  Finding finding;
  if (allocation->freed) {
    finding = call_failure(call, FINDING_USE_AFTER_FREE, STATUS_INVALID_VALUE,
                           "its %s is %s, which has been freed", rows.role, name);
    finding_set_remedy(&finding, "Free memory only after its last use.");
  } else {
    finding = call_failure(call, FINDING_OUT_OF_BOUNDS, STATUS_INVALID_VALUE,
                           "it needs %" PRIu64 " bytes from byte %" PRId64 " of its %s, but %s has "
                           "%" PRIu64 " bytes",
                           rows_span(rows.pitch, copy->width, copy->height),
                           (int64_t)(rows.address - allocation->address), rows.role,
                           rows.region->label ? name : "that buffer", allocation->size);
    finding_set_remedy(&finding, "Sizes are in bytes, both here and in the allocation: write "
                                 "count * sizeof(type). A call that fails does nothing at all.");
  }
  free(name);
  regions_add_notes(&call->driver->regions, rows.address, &finding);
  driver_add_finding(call->driver, finding);
  return STATUS_INVALID_VALUE;
}

static CudaStatus refuse(const ApiCall *call, Rows rows, const char *what, const char *remedy) {
  Finding finding =
      call_failure(call, FINDING_API_ERROR, STATUS_INVALID_VALUE, "its %s %s", rows.role, what);
  finding_set_remedy(&finding, "%s", remedy);
  driver_add_finding(call->driver, finding);
  return STATUS_INVALID_VALUE;
}

static CudaStatus report_host_memory(const ApiCall *call, Rows rows) {
  if (call->request->copy.names_variable)
    return refuse(call, rows,
                  "is a __device__ or __constant__ variable, which host code reaches only with "
                  "cudaMemcpyToSymbol, cudaMemcpyFromSymbol or cudaGetSymbolAddress",
                  "Pass the variable itself to one of those, with no & before it.");
  Finding finding =
      call_failure(call, FINDING_API_ERROR, STATUS_INVALID_VALUE,
                   "its %s must be device memory, but is an ordinary host address", rows.role);
  finding_set_remedy(&finding, "%sPass the pointer that cudaMalloc filled in, with no & before it.",
                     call->request->operation == OP_COPY
                         ? "The destination comes first, and the direction must match the two. "
                         : "");
  driver_add_finding(call->driver, finding);
  return STATUS_INVALID_VALUE;
}

// Like the real runtime, this lets device memory pass where the direction promised host memory.
CudaStatus rows_check(const ApiCall *call, Rows rows, bool must_be_cudas) {
  const CopyArguments *copy = &call->request->copy;
  if (rows.address < LOWEST_HOST_ADDRESS)
    return call_misuse(call, STATUS_INVALID_VALUE, "its %s is a NULL pointer", rows.role);
  bool is_copy = call->request->operation == OP_COPY, has_rows = copy->height > 1;
  // A single row needs no pitch, but a card refuses a copy of one whose pitch is given and too
  // small.
  if (rows.pitch < copy->width && (has_rows || (is_copy && rows.pitch > 0)))
    return call_misuse(call, is_copy && has_rows ? STATUS_INVALID_PITCH : STATUS_INVALID_VALUE,
                       "its rows are %" PRIu64 " bytes wide, but the %s's pitch is %" PRIu64,
                       copy->width, rows.role, rows.pitch);
  if (is_copy && rows.region && rows.region->allocation->kind == ALLOCATION_HEAP)
    return refuse(
        call, rows, "came from malloc or new in a kernel, which only kernels can use",
        "Have a kernel copy the data to a buffer from cudaMalloc, or use that from the start.");
  if (rows.region) return rows_fit(rows, copy) ? STATUS_SUCCESS : report_bad_range(call, rows);
  if (range_holds(call->driver->regions.space->range, rows.address))
    return call_misuse(call, STATUS_INVALID_VALUE, "its %s lies in no allocation", rows.role);
  return must_be_cudas ? report_host_memory(call, rows) : STATUS_SUCCESS;
}

bool rows_still_exist(Driver *driver, const StreamCommand *command, Rows rows) {
  if (!rows.region || !rows.region->allocation->freed) return true;
  char *name = region_name(rows.region);
  Finding finding =
      finding_make(FINDING_USE_AFTER_FREE, place_on_host(command->site),
                   "%s runs after its %s, %s, has been freed", command->call, rows.role, name);
  free(name);
  finding_set_remedy(&finding, "Free memory only after its last use.");
  regions_add_notes(&driver->regions, rows.address, &finding);
  driver_add_finding(driver, finding);
  return false;
}

CopyArguments rows_simplified(CopyArguments copy, bool has_source) {
  if (copy.destination_pitch == copy.width && (!has_source || copy.source_pitch == copy.width)) {
    copy.width = rows_span(copy.width, copy.width, copy.height);
    copy.height = 1;
  }
  return copy;
}

void rows_add_touches(Footprint *footprint, Rows rows, const CopyArguments *copy, TouchKind kind) {
  for (uint64_t row = 0; rows.region && row < copy->height && row < MAX_FOOTPRINT_TOUCHES; row++)
    *APPEND(footprint->touches, footprint->count) =
        (Touch){rows.address + row * rows.pitch, copy->width, .kind = kind};
}
