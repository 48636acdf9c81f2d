#include "common/emulator/observers/initcheck/memory.h"

#include "common/emulator/observers/initcheck/async_copies.h"
#include "common/emulator/observers/initcheck/registers.h"
#include "common/emulator/observers/initcheck/report.h"
#include "common/emulator/observers/shared/bitmap.h"

// Padding within or between structs is shorter than this.
enum { LONGEST_PADDING = 32 };

// Up to this span it is quicker to test all the bytes between the lanes than each lane's own.
enum { SHORT_SPAN = 256 };

static uint64_t *initialized_bits(const InitRequest *request) {
  return request->global ? request->global->initialized : request->block->initialized;
}

static bool is_all_initialized(const InitRequest *request) {
  if (request->global && request->global->is_all_initialized) return true;
  const uint64_t *bits = initialized_bits(request);
  const Access *access = request->access;
  if (access->span <= SHORT_SPAN && bitmap_all(bits, access->start, access->span)) return true;
  const AccessLayout *layout = request->access->layout;
  for (const Run *run = layout->runs; run < layout->runs + layout->run_count; run++)
    if (!bitmap_all(bits, access->start + run->delta, run->bytes)) return false;
  return true;
}

// Half-filled global buffers are copied around for good reasons, half-filled tiles are not.
static bool is_beyond_padding(const InitRequest *request, uint64_t offset) {
  if (request->global) return request->global->is_blank;
  const Variable *variable = request->access->variable;
  const uint64_t *bits = request->block->initialized;
  uint64_t first = variable->offset, after = offset + request->access->size;
  uint64_t end =
      variable->is_dynamic ? request->block->worker->shared_bytes : first + variable->size;
  if (end - first <= LONGEST_PADDING) return !bitmap_any(bits, first, end - first);
  return (offset + LONGEST_PADDING <= end && !bitmap_any(bits, offset, LONGEST_PADDING)) ||
         (after >= first + LONGEST_PADDING &&
          !bitmap_any(bits, after - LONGEST_PADDING, LONGEST_PADDING));
}

// Has no missing bytes if the element is initialized.
static Origin origin_of(const InitRequest *request, uint32_t lane, uint32_t element) {
  const Access *access = request->access;
  uint32_t width = request->site->element_bytes;
  uint64_t lane_offset = access->start + access->deltas[lane];
  uint64_t offset = lane_offset + (uint64_t)element * width;
  uint64_t present = bitmap_read(initialized_bits(request), offset, width);
  uint8_t missing = (uint8_t)(present ? ~present & ((1u << width) - 1) : ALL_BYTES_MISSING);
  if (!missing) return (Origin){0};

  const Origin *stored = request->global ? NULL : request->block->origins;
  if (stored && stored[offset / WORD_BYTES].missing) {
    Origin origin = stored[offset / WORD_BYTES];
    origin.missing = missing;
    return origin;
  }
  return (Origin){.address = offset + (request->global ? request->access->allocation->address : 0),
                  .site = request->site->index,
                  .thread = (uint16_t)actor_thread(&access->actor, lane),
                  .missing = missing,
                  .is_shared = !request->global,
                  .is_suspect = !present && is_beyond_padding(request, lane_offset)};
}

static void read_uninitialized(const InitRequest *request) {
  InitWorker *worker = request->block->worker;
  if (!request->global) {
    const Variable *variable = request->access->variable;
    // The driver prepares the part of shared memory that it reserves for cooperative groups.
    if (variable->is_reserved) return;
    worker->variables[request->site->index] = variable;
  }
  const Actor *actor = &request->access->actor;
  bool computes = request->site->kind == SITE_ATOMIC &&
                  !analysis_of(worker->analysis, request->site)->overwrites;
  EACH_BIT (lane, actor->lanes) {
    for (uint32_t element = 0; element < request->site->element_count; element++) {
      Origin origin = origin_of(request, lane, element);
      if (computes && origin.missing == ALL_BYTES_MISSING)
        report_uninitialized(worker, &origin, actor, lane);
      if (!computes && origin.missing) taint_output(request->block, actor, element, lane, origin);
    }
  }
}

static void mark_written(const InitRequest *request) {
  const AccessLayout *layout = request->access->layout;
  WrittenBytes *global = request->global;
  for (const Run *run = layout->runs; run < layout->runs + layout->run_count; run++) {
    uint64_t offset = request->access->start + run->delta;
    if (global) bitmap_set(global->from_kernel, offset, run->bytes);
    if (!global || !global->is_all_initialized)
      bitmap_set(initialized_bits(request), offset, run->bytes);
  }
  if (global) global->is_blank = false;
}

static void leave_taint(const InitRequest *request, uint64_t offset, const Origin *origin) {
  InitBlock *block = request->block;
  for (uint32_t byte = 0; byte < request->site->element_bytes; byte++) {
    if (!(origin->missing >> byte & 1)) continue;
    if (request->global) {
      written_forget(request->global, offset + byte, 1);
    } else {
      bitmap_clear(block->initialized, offset + byte, 1);
      *origin_of_shared_word(block, offset + byte) = *origin;
    }
  }
}

// Shared memory is scratch space, so taint may pass through it. In global memory it is a result.
static void store_taint(const InitRequest *request, const WarpTaint *taint) {
  const Access *access = request->access;
  const Site *site = request->site;
  EACH_BIT (lane, access->actor.lanes) {
    for (uint32_t element = 0; element < site->input_count; element++) {
      const Origin *origin = taint_in(taint, site->inputs[element], lane);
      if (!origin) continue;
      uint64_t offset = access->start + access->deltas[lane] + element * site->element_bytes;
      if (request->global && (origin->is_computed || origin->is_suspect))
        report_uninitialized(request->block->worker, origin, &access->actor, lane);
      else
        leave_taint(request, offset, origin);
    }
  }
}

void check_initialization(const InitRequest *request) {
  SiteKind kind = request->site->kind;
  if (kind != SITE_STORE && !is_all_initialized(request)) read_uninitialized(request);
  if (kind == SITE_LOAD) return;
  mark_written(request);
  const WarpTaint *taint = request->block->taints[request->access->actor.warp];
  if (kind == SITE_STORE && taint && taint->dirty_count) store_taint(request, taint);
  const SiteAnalysis *analysis = analysis_of(request->block->worker->analysis, request->site);
  if (analysis->starts_copy) copies_start(request);
  // Waiting on the mbarrier is then up to the readers, and the race check sees to that.
  if (analysis->hands_over_copies)
    copies_step(request->block, &request->access->actor, COPIES_WAIT_FOR_ALL, 0);
}
