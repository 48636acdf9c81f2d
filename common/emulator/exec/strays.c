// Decides what becomes of a bad access, and says what was wrong with it.
#include <inttypes.h>

#include "common/emulator/exec/region.h"

// Hardware maps memory in large pages, so it stays silent about an access that misses by less.
enum { NEAR_MISS_BYTES = 2 << 20 };

static StrayKind classify(const Stray *stray, const Region *region, Action action) {
  if (!region->allocation && !region->variable) return STRAY_WILD;
  if (stray->address % stray->size) return STRAY_MISALIGNED;
  if (region->allocation && region->allocation->freed) return STRAY_FREED;
  if (region_permits(region, action)) return STRAY_OUT_OF_BOUNDS;
  return region->space == SPACE_LOCAL ? STRAY_WRONG_SPACE : STRAY_READ_ONLY;
}

static void describe(Text *text, const Stray *stray, Action action) {
  static const char *const spaces[] = {"", "global", "shared", "local", "constant", "parameter"};
  const char *verb = action == ACTION_LOAD    ? "a read"
                     : action == ACTION_STORE ? "a write"
                                              : "an atomic update";
  text_append(text, "%s of %u byte%s ", verb, stray->size, stray->size == 1 ? "" : "s");
  if (stray->kind == STRAY_WILD) {
    text_append(text, "at address 0x%" PRIx64 ", where the device has no memory", stray->address);
    return;
  }
  text_append(text, "at offset %" PRId64 " of %" PRIu64 " bytes of %s memory", stray->offset,
              stray->object_size, spaces[stray->space]);
  switch (stray->kind) {
  case STRAY_MISALIGNED: text_append(text, " is not aligned to its size"); break;
  case STRAY_FREED: text_append(text, " that have been freed"); break;
  case STRAY_OUT_OF_BOUNDS: text_append(text, " is out of bounds"); break;
  default: text_append(text, ", which does not allow that");
  }
}

bool warp_stray(Warp *warp, const Instruction *instruction, uint32_t lane, uint64_t address,
                const Region *region) {
  const Observer *observer = warp->worker->observer;
  const Site *site = site_of(warp, instruction);
  Stray stray = {.actor = actor_of(warp, instruction, 1u << lane),
                 .space = region->space,
                 .address = address,
                 .size = site->element_bytes * site->element_count,
                 .allocation = region->allocation,
                 .variable = region->variable,
                 .offset = region->offset,
                 .object_size = region->size};
  stray.kind = classify(&stray, region, instruction->action);
  bool is_near =
      region->offset > -NEAR_MISS_BYTES && region->offset < (int64_t)region->size + NEAR_MISS_BYTES;
  bool is_watched = observer && observer->stray;
  stray.is_fatal =
      !is_watched || !is_near || (stray.kind != STRAY_OUT_OF_BOUNDS && stray.kind != STRAY_FREED);
  if (is_watched) observer->stray(observer->context, &stray);

  if (!stray.is_fatal) {
    for (size_t i = 0; i < instruction->output_count; i++)
      set_output(warp, instruction, i, lane, extend_as(instruction->operation.type, UINT64_MAX));
    return true;
  }
  Text message = {0};
  describe(&message, &stray, instruction->action);
  warp_fault(warp,
             stray.kind == STRAY_MISALIGNED ? FAULT_MISALIGNED_ADDRESS : FAULT_ILLEGAL_ADDRESS,
             site, 1u << lane, "%s", text_string(&message));
  text_free(&message);
  return false;
}
