// The target of cp.async counts as junk until the thread that started the copy has waited for it.
#include <stdlib.h>

#include "common/base/memory.h"
#include "common/emulator/observers/initcheck/state.h"
#include "common/emulator/observers/shared/bitmap.h"

// More than shared memory holds, so a warp that gets here never waits. Its copies are then trusted.
enum { MAX_WORDS_IN_FLIGHT = 1 << 16 };

typedef struct {
  uint64_t group;
  uint32_t offset, lane;
} WordInFlight;

typedef struct WarpCopies {
  uint64_t commits[WARP_LANES];
  WordInFlight *words;
  size_t count;
} WarpCopies;

static WarpCopies *copies_of(const Actor *actor) {
  WatchedBlock *block = actor->block;
  if (!block->copies) block->copies = allocate(MAX_BLOCK_WARPS, sizeof *block->copies);
  return &block->copies[actor->warp];
}

void junk_free_copies(WatchedBlock *block) {
  for (uint32_t warp = 0; block->copies && warp < MAX_BLOCK_WARPS; warp++)
    free(block->copies[warp].words);
  free(block->copies);
  block->copies = NULL;
}

// Since the copy, the word may have been overwritten with other junk.
static void land(const Watch *watch, WatchedBlock *block, uint32_t offset) {
  Origin *origin = junk_origin_of_word(watch, block, offset);
  if (origin->address != offset || !watch->analysis->sites[origin->site].starts_copy) return;
  bitmap_set(block->initialized, offset, WORD_BYTES);
  *origin = (Origin){0};
}

void junk_copy_step(const Watch *watch, const Actor *actor, CopyStep step, uint64_t groups_left) {
  WarpCopies *copies = copies_of(actor);
  if (step == COPIES_COMMIT) {
    for (LaneMask rest = actor->lanes; rest; rest &= rest - 1) copies->commits[lowest_lane(rest)]++;
    return;
  }
  size_t kept = 0;
  for (size_t i = 0; i < copies->count; i++) {
    WordInFlight word = copies->words[i];
    bool is_due =
        step == COPIES_WAIT_FOR_ALL || copies->commits[word.lane] - word.group > groups_left;
    if (is_due && includes_lane(actor->lanes, word.lane))
      land(watch, actor->block, word.offset);
    else
      copies->words[kept++] = word;
  }
  copies->count = kept;
}

void junk_start_copy(Watch *watch, const Request *request) {
  const Access *access = request->access;
  WatchedBlock *block = request->block;
  WarpCopies *copies = copies_of(&access->actor);
  if (copies->count >= MAX_WORDS_IN_FLIGHT) return;
  watch->site_states[request->site->index]->variable = access->variable;
  for (LaneMask rest = access->actor.lanes; rest; rest &= rest - 1) {
    uint32_t lane = lowest_lane(rest), first = (uint32_t)access->start + access->deltas[lane];
    for (uint32_t offset = first; offset < first + access->size; offset += WORD_BYTES) {
      if (!bitmap_all(block->initialized, offset, WORD_BYTES)) continue; // junk was copied
      bitmap_clear(block->initialized, offset, WORD_BYTES);
      *junk_origin_of_word(watch, block, offset) =
          (Origin){.address = offset,
                   .site = request->site->index,
                   .thread = (uint16_t)actor_thread(&access->actor, lane),
                   .missing = ALL_BYTES_MISSING,
                   .is_shared = true,
                   .is_suspect = true};
      *APPEND(copies->words, copies->count) = (WordInFlight){copies->commits[lane], offset, lane};
    }
  }
}
