// Decides when looping lanes should let others run, and proves that a loop is getting nowhere.
#include "common/emulator/exec/machine.h"

// How often the same lanes may be found in the same loop before the rest of their warp goes first.
// That ends their convergence, so a loop that does not look like a wait gets much longer.
enum { POLLING_PATIENCE = 8, WORKING_PATIENCE = 1024 };

// Looking at a whole block is slow, so it is done for a few rounds now and then.
enum { CYCLE_INTERVAL = 1 << 21, LONGEST_CYCLE = 16 };

static uint64_t events(const Warp *warp) { return warp->worker->writes + warp->worker->meetings; }

static uint64_t mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15;
  return hash ^ hash >> 29;
}

// Of everything but memory that the lanes' next steps depend on.
static uint64_t fingerprint(const Warp *warp, LaneMask lanes) {
  const Program *program = warp->worker->program;
  const uint64_t *end = row_at(warp, program->temporary_rows);
  uint64_t hashes[4] = {warp->block->clock_reads};
  for (const uint64_t *words = row_at(warp, program->lasting_rows); words < end; words += 4)
    for (int i = 0; i < 4; i++) hashes[i] = mix(hashes[i], words[i]);
  EACH_BIT (lane, lanes) {
    const CallStack *stack = &warp->storage->stacks[lane];
    for (uint32_t i = 0; i < stack->count; i++) hashes[0] = mix(hashes[0], stack->words[i]);
  }
  return mix(mix(mix(hashes[0], hashes[1]), hashes[2]), hashes[3]) | 1;
}

static void look_at(Warp *warp, Group group) {
  LoopProgress *progress = &warp->progress;
  bool same_group =
      progress->group.basic_block == group.basic_block && progress->group.lanes == group.lanes;
  uint64_t now = progress->events == events(warp) ? fingerprint(warp, group.lanes) : 0;
  if (!now || now != progress->fingerprint)
    progress->stalled = 0;
  else if (same_group)
    progress->stalled |= group.lanes;
  progress->looks = same_group ? progress->looks + 1 : 0;
  progress->group = group;
  progress->fingerprint = now;
  progress->events = events(warp);
}

static LaneMask ready_lanes(const Warp *warp) {
  LaneMask lanes = 0;
  for (uint32_t i = 0; i < warp->ready_count; i++) lanes |= warp->ready[i].lanes;
  return lanes;
}

// `group` is ready at the top of a loop. Returns true if the warp's turn is over.
bool warp_should_yield(Warp *warp, Group group, bool polls) {
  LoopProgress *progress = &warp->progress;
  look_at(warp, group);
  if (progress->stalled & group.lanes ||
      progress->looks >= (polls ? POLLING_PATIENCE : WORKING_PATIENCE)) {
    warp->resting |= group.lanes;
    progress->looks = 0;
  }
  // The lanes that these are waiting for may well be in this warp, holding a lock.
  bool others_can_run = ready_lanes(warp) & ~warp->resting & ~group.lanes;
  if (others_can_run && warp->block->instructions < warp->turn_end) return false;
  warp->block->round.has_polled |= polls;
  return true;
}

static bool warp_is_stalled(const Warp *warp) {
  return warp->progress.events == events(warp) && !(ready_lanes(warp) & ~warp->progress.stalled);
}

static uint64_t mix_group(uint64_t hash, Group group) {
  return mix(hash, (uint64_t)group.basic_block << 32 | group.lanes);
}

// Zero if some ready lanes might not run in the next round, and so prove nothing by standing still.
static uint64_t block_fingerprint(const Block *block) {
  uint64_t hash = block->live_warps;
  EACH_BIT (index, block->live_warps) {
    const Warp *warp = &block->warps[index];
    if (warp->ready_count > 1) return 0;
    hash = mix(hash, fingerprint(warp, warp->live));
    if (warp->ready_count) hash = mix_group(hash, warp->ready[0]);
    for (uint32_t i = 0; i < warp->waiter_count; i++)
      hash = ~mix_group(hash, warp->waiters[i].group);
  }
  EACH_BIT (number, block->barriers_in_use) hash = mix(hash, block->barriers[number].arrivals);
  return hash | 1;
}

// Called after a round. A block that returns to an earlier state, with nothing written meanwhile,
// will do so for ever.
void block_look_for_cycle(const Worker *worker, Block *block) {
  Cycle *cycle = &block->cycle;
  bool has_written = cycle->writes != worker->writes;
  if (!cycle->next_look || cycle->rounds > LONGEST_CYCLE || (cycle->rounds && has_written)) {
    *cycle = (Cycle){.next_look = block->instructions + CYCLE_INTERVAL};
  } else if (!cycle->rounds++) {
    cycle->writes = worker->writes;
    cycle->fingerprint = block_fingerprint(block);
  } else {
    cycle->is_proven = cycle->fingerprint && cycle->fingerprint == block_fingerprint(block);
  }
}

bool block_is_stalled(const Block *block) {
  if (block->round.warps_left) return false; // it was suspended
  if (block->cycle.is_proven && block->cycle.writes == block->warps[0].worker->writes) return true;
  bool any_ready = false;
  EACH_BIT (index, block->live_warps) {
    const Warp *warp = &block->warps[index];
    if (warp->ready_count && !warp_is_stalled(warp)) return false;
    any_ready |= warp->ready_count > 0;
  }
  return any_ready;
}
