#include "common/emulator/observers/initcheck/async_copies.h"

#include <stdlib.h>

#include "common/base/memory.h"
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

static WarpCopies *copies_of(InitBlock *block, const Actor *actor) {
  if (!block->copies) block->copies = allocate(MAX_BLOCK_WARPS, sizeof *block->copies);
  return &block->copies[actor->warp];
}

void copies_free(InitBlock *block) {
  for (uint32_t warp = 0; block->copies && warp < MAX_BLOCK_WARPS; warp++)
    free(block->copies[warp].words);
  free(block->copies);
  block->copies = NULL;
}

// Since the copy, the word may have been overwritten with another uninitialized value.
static void land(InitBlock *block, uint32_t offset) {
  Origin *origin = origin_of_shared_word(block, offset);
  if (origin->address != offset || !block->worker->analysis->sites[origin->site].starts_copy)
    return;
  bitmap_set(block->initialized, offset, WORD_BYTES);
  *origin = (Origin){0};
}

void copies_step(InitBlock *block, const Actor *actor, CopyStep step, uint64_t groups_left) {
  WarpCopies *copies = copies_of(block, actor);
  if (step == COPIES_COMMIT) {
    EACH_BIT (lane, actor->lanes) copies->commits[lane]++;
    return;
  }
  size_t kept = 0;
  for (size_t i = 0; i < copies->count; i++) {
    WordInFlight word = copies->words[i];
    bool is_due =
        step == COPIES_WAIT_FOR_ALL || copies->commits[word.lane] - word.group > groups_left;
    if (is_due && includes_lane(actor->lanes, word.lane))
      land(block, word.offset);
    else
      copies->words[kept++] = word;
  }
  copies->count = kept;
}

void copies_start(const InitRequest *request) {
  const Access *access = request->access;
  InitBlock *block = request->block;
  WarpCopies *copies = copies_of(block, &access->actor);
  if (copies->count >= MAX_WORDS_IN_FLIGHT) return;
  block->worker->variables[request->site->index] = access->variable;
  EACH_BIT (lane, access->actor.lanes) {
    uint32_t first = (uint32_t)access->start + access->deltas[lane];
    for (uint32_t offset = first; offset < first + access->size; offset += WORD_BYTES) {
      if (!bitmap_all(block->initialized, offset, WORD_BYTES))
        continue; // the source was not initialized
      bitmap_clear(block->initialized, offset, WORD_BYTES);
      *origin_of_shared_word(block, offset) =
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
