#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/emulator/observers/initcheck/state.h"
#include "common/emulator/observers/shared/bitmap.h"

// Padding within or between structs is shorter than this.
enum { LONGEST_PADDING = 32 };

// Up to this span it is quicker to test all the bytes between the lanes than each lane's own.
enum { SHORT_SPAN = 256 };

static void forget_junk(const Watch *watch, WatchedBlock *block) {
  for (uint32_t warp = 0; warp < MAX_BLOCK_WARPS && block->has_junk; warp++) {
    junk_free_warp(watch, block->junk[warp]);
    block->junk[warp] = NULL;
  }
  junk_free_copies(block);
  free(block->origins);
  block->origins = NULL;
  block->has_junk = false;
}

void junk_begin_block(const Watch *watch, WatchedBlock *block) {
  forget_junk(watch, block);
  if (!block->initialized) block->initialized = allocate(bitmap_bytes(watch->shared_bytes), 1);
  memset(block->initialized, 0, bitmap_bytes(watch->shared_bytes));
}

void junk_free_block(const Watch *watch, WatchedBlock *block) {
  forget_junk(watch, block);
  free(block->initialized);
}

static uint64_t *initialized_bits(const Request *request) {
  return request->buffer ? request->buffer->initialized : request->block->initialized;
}

static bool is_all_initialized(const Request *request) {
  if (request->buffer && request->buffer->is_all_initialized) return true;
  const uint64_t *bits = initialized_bits(request);
  const Access *access = request->access;
  if (access->span <= SHORT_SPAN && bitmap_all(bits, access->start, access->span)) return true;
  const AccessLayout *layout = request->layout;
  for (const Run *run = layout->runs; run < layout->runs + layout->run_count; run++)
    if (!bitmap_all(bits, access->start + run->delta, run->bytes)) return false;
  return true;
}

// Half-filled global buffers are copied around for good reasons, half-filled tiles are not.
static bool is_beyond_padding(const Watch *watch, const Request *request, uint64_t offset) {
  if (request->buffer) return request->buffer->is_blank;
  const Variable *variable = request->access->variable;
  const uint64_t *bits = request->block->initialized;
  uint64_t first = variable->offset, after = offset + request->access->size;
  uint64_t end = variable->is_dynamic ? watch->shared_bytes : first + variable->size;
  if (end - first <= LONGEST_PADDING) return !bitmap_any(bits, first, end - first);
  return (offset + LONGEST_PADDING <= end && !bitmap_any(bits, offset, LONGEST_PADDING)) ||
         (after >= first + LONGEST_PADDING &&
          !bitmap_any(bits, after - LONGEST_PADDING, LONGEST_PADDING));
}

// Has no missing bytes if the element is initialised.
static Origin origin_of(const Watch *watch, const Request *request, uint32_t lane,
                        uint32_t element) {
  const Access *access = request->access;
  uint32_t width = request->site->element_bytes;
  uint64_t lane_offset = access->start + access->deltas[lane];
  uint64_t offset = lane_offset + (uint64_t)element * width;
  uint64_t present = bitmap_read(initialized_bits(request), offset, width);
  uint8_t missing = (uint8_t)(present ? ~present & ((1u << width) - 1) : ALL_BYTES_MISSING);
  if (!missing) return (Origin){0};

  const Origin *stored = request->buffer ? NULL : request->block->origins;
  if (stored && stored[offset / WORD_BYTES].missing) {
    Origin origin = stored[offset / WORD_BYTES];
    origin.missing = missing;
    return origin;
  }
  return (Origin){.address = offset + (request->buffer ? request->buffer->base : 0),
                  .site = request->site->index,
                  .thread = (uint16_t)actor_thread(&access->actor, lane),
                  .missing = missing,
                  .is_shared = !request->buffer,
                  .is_suspect = !present && is_beyond_padding(watch, request, lane_offset)};
}

static void read_junk(Watch *watch, const Request *request) {
  if (!request->buffer) {
    const Variable *variable = request->access->variable;
    // The driver prepares the part of shared memory that it reserves for cooperative groups.
    if (variable->is_reserved) return;
    watch->site_states[request->site->index]->variable = variable;
  }
  const Actor *actor = &request->access->actor;
  bool computes = request->site->kind == SITE_ATOMIC && !request->analysis->overwrites;
  for (LaneMask rest = actor->lanes; rest; rest &= rest - 1) {
    uint32_t lane = lowest_lane(rest);
    for (uint32_t element = 0; element < request->site->element_count; element++) {
      Origin origin = origin_of(watch, request, lane, element);
      if (computes && origin.missing == ALL_BYTES_MISSING) junk_report(watch, &origin, actor, lane);
      if (!computes && origin.missing) junk_arrives(watch, actor, element, lane, origin);
    }
  }
}

static void mark_written(const Request *request) {
  const AccessLayout *layout = request->layout;
  Buffer *buffer = request->buffer;
  for (const Run *run = layout->runs; run < layout->runs + layout->run_count; run++) {
    uint64_t offset = request->access->start + run->delta;
    if (buffer) bitmap_set(buffer->from_kernel, offset, run->bytes);
    if (!buffer || !buffer->is_all_initialized)
      bitmap_set(initialized_bits(request), offset, run->bytes);
  }
  if (buffer) buffer->is_blank = false;
}

Origin *junk_origin_of_word(const Watch *watch, WatchedBlock *block, uint64_t offset) {
  if (!block->origins)
    block->origins = allocate(watch->shared_bytes / WORD_BYTES + 1, sizeof *block->origins);
  return &block->origins[offset / WORD_BYTES];
}

static void leave_junk(const Watch *watch, const Request *request, uint64_t offset,
                       const Origin *origin) {
  WatchedBlock *block = request->block;
  for (uint32_t byte = 0; byte < request->site->element_bytes; byte++) {
    if (!(origin->missing >> byte & 1)) continue;
    if (request->buffer) {
      buffer_forget(request->buffer, offset + byte, 1);
    } else {
      bitmap_clear(block->initialized, offset + byte, 1);
      *junk_origin_of_word(watch, block, offset + byte) = *origin;
    }
  }
}

// Shared memory is scratch space, so junk may pass through it. In global memory it is a result.
static void store_junk(Watch *watch, const Request *request, const WarpTaint *junk) {
  const Access *access = request->access;
  const Site *site = request->site;
  for (LaneMask rest = access->actor.lanes; rest; rest &= rest - 1) {
    uint32_t lane = lowest_lane(rest);
    for (uint32_t element = 0; element < site->input_count; element++) {
      const Origin *origin = junk_in(junk, site->inputs[element], lane);
      if (!origin) continue;
      uint64_t offset = access->start + access->deltas[lane] + element * site->element_bytes;
      if (request->buffer && (origin->is_computed || origin->is_suspect))
        junk_report(watch, origin, &access->actor, lane);
      else
        leave_junk(watch, request, offset, origin);
    }
  }
}

void junk_check_access(Watch *watch, const Request *request) {
  SiteKind kind = request->site->kind;
  if (kind != SITE_STORE && !is_all_initialized(request)) read_junk(watch, request);
  if (kind == SITE_LOAD) return;
  mark_written(request);
  const WarpTaint *junk = request->block->junk[request->access->actor.warp];
  if (kind == SITE_STORE && junk && junk->dirty_count) store_junk(watch, request, junk);
  if (request->analysis->starts_copy) junk_start_copy(watch, request);
  // Waiting on the mbarrier is then up to the readers, and the race check sees to that.
  if (request->analysis->hands_over_copies)
    junk_copy_step(watch, &request->access->actor, COPIES_WAIT_FOR_ALL, 0);
}
