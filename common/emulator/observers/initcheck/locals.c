#include "common/emulator/observers/initcheck/locals.h"

#include <stdlib.h>

#include "common/emulator/observers/initcheck/registers.h"

// The rest counts as written, and so do the deeper levels of a recursion.
enum { MAX_TRACKED_BYTES = 16 << 10 };

static uint32_t tracked_bytes(const InitBlock *block) {
  uint32_t bytes = block->worker->kernel->local_bytes;
  return bytes < MAX_TRACKED_BYTES ? bytes : MAX_TRACKED_BYTES;
}

void locals_free(InitBlock *block) {
  for (uint32_t warp = 0; warp < MAX_BLOCK_WARPS && block->has_locals; warp++) {
    free(block->locals[warp].written);
    free(block->locals[warp].origins);
    block->locals[warp] = (LocalBytes){0};
  }
  block->has_locals = false;
}

static bool has_written_any(const LocalBytes *local, uint32_t lane, uint64_t offset,
                            uint64_t bytes) {
  for (uint64_t at = offset; at < offset + bytes; at++)
    if (includes_lane(local->written[at], lane)) return true;
  return false;
}

static void mark(LocalBytes *local, LaneMask lanes, uint64_t offset, uint32_t bytes,
                 bool is_written) {
  for (uint64_t at = offset; at < offset + bytes; at++)
    local->written[at] = is_written ? local->written[at] | lanes : local->written[at] & ~lanes;
}

static void store_taint(InitBlock *block, LocalBytes *local, const Access *access) {
  const WarpTaint *taint = block->taints[access->actor.warp];
  const Site *site = access->actor.site;
  for (uint32_t element = 0; taint && taint->dirty_count && element < site->input_count;
       element++) {
    EACH_BIT (lane, access->actor.lanes) {
      const Origin *origin = full_taint_in(taint, site->inputs[element], lane);
      if (!origin || element >= site->element_count) continue;
      uint64_t offset = access->start + access->deltas[lane] + element * site->element_bytes;
      if (!local->origins)
        local->origins = allocate(tracked_bytes(block) / WORD_BYTES + 1, sizeof *local->origins);
      mark(local, 1u << lane, offset, site->element_bytes, false);
      for (uint32_t byte = 0; byte < site->element_bytes; byte += WORD_BYTES)
        local->origins[(offset + byte) / WORD_BYTES][lane] = *origin;
    }
  }
}

static Origin origin_of(InitBlock *block, const LocalBytes *local, const Access *access,
                        uint32_t lane, uint64_t offset) {
  if (local->origins && local->origins[offset / WORD_BYTES][lane].missing)
    return local->origins[offset / WORD_BYTES][lane];
  const Variable *array = block->worker->variables[access->actor.site->index] = access->variable;
  bool is_blank = array->offset + array->size <= tracked_bytes(block) &&
                  !has_written_any(local, lane, array->offset, array->size);
  return (Origin){.address = offset,
                  .site = access->actor.site->index,
                  .thread = (uint16_t)actor_thread(&access->actor, lane),
                  .missing = ALL_BYTES_MISSING,
                  .is_local = true,
                  .is_suspect = is_blank};
}

static void load(InitBlock *block, const LocalBytes *local, const Access *access) {
  const Site *site = access->actor.site;
  for (uint32_t element = 0; element < site->element_count; element++) {
    uint64_t start = access->start + (uint64_t)element * site->element_bytes;
    LaneMask lanes = access->actor.lanes;
    if (access->span == access->size) lanes &= ~local->written[start];
    EACH_BIT (lane, lanes) {
      uint64_t offset = start + access->deltas[lane];
      if (!has_written_any(local, lane, offset, site->element_bytes))
        taint_output(block, &access->actor, element, lane,
                     origin_of(block, local, access, lane, offset));
    }
  }
}

void check_local_access(InitBlock *block, const Access *access) {
  LocalBytes *local = &block->locals[access->actor.warp];
  if (!local->written) local->written = allocate(tracked_bytes(block), sizeof *local->written);
  block->has_locals = true;
  bool is_tracked = access->start + access->span <= tracked_bytes(block);
  if (access->actor.site->kind == SITE_LOAD) {
    if (is_tracked) load(block, local, access);
    return;
  }
  if (is_tracked && access->span == access->size) {
    mark(local, access->actor.lanes, access->start, access->size, true);
  } else {
    EACH_BIT (lane, access->actor.lanes) {
      uint64_t offset = access->start + access->deltas[lane];
      if (offset + access->size <= tracked_bytes(block))
        mark(local, 1u << lane, offset, access->size, true);
    }
  }
  if (is_tracked) store_taint(block, local, access);
}
