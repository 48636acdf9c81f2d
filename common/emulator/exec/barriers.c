// A block's barriers. A warp arrives once all its live lanes have, from whichever instructions.
#include "common/emulator/exec/machine.h"

typedef struct {
  uint32_t threads, ayes;
} Votes;

static bool waits_at(const Warp *warp, const Waiter *waiter, uint32_t number) {
  return waiter->key == number &&
         warp->worker->program->basic_blocks[waiter->group.basic_block].ending == END_BARRIER;
}

static Votes count_votes(Block *block, uint32_t number, uint32_t warps) {
  Votes votes = {0};
  EACH_BIT (index, warps) {
    Warp *warp = &block->warps[index];
    for (const Waiter *waiter = warp->waiters; waiter < warp->waiters + warp->waiter_count;
         waiter++) {
      if (!waiter->is_counted || waiter->key != number) continue;
      const Instruction *operands = operands_at(warp, waiter->group.basic_block);
      if (operands->variant >= BARRIER_SYNC) continue;
      votes.threads += lane_count(waiter->group.lanes);
      votes.ayes +=
          lane_count(waiter->group.lanes & lanes_where(row_at(warp, operands->inputs[2])));
    }
  }
  return votes;
}

static void deliver(Warp *warp, Group group, Votes votes) {
  const Instruction *operands = operands_at(warp, group.basic_block);
  uint32_t results[] = {[BARRIER_POPC] = votes.ayes,
                        [BARRIER_AND] = votes.ayes == votes.threads,
                        [BARRIER_OR] = votes.ayes > 0};
  if (operands->variant < BARRIER_SYNC)
    EACH_BIT (lane, group.lanes) set_output(warp, operands, 0, lane, results[operands->variant]);
  if (warp->tracers)
    warp_report_step(warp, &(InstructionStep){.actor = actor_of(warp, operands, group.lanes)});
}

// Threads that have exited count as arrived.
static void open_if_complete(Worker *worker, Block *block, uint32_t number) {
  Barrier barrier = block->barriers[number];
  bool whole_block = !(block->live_warps & ~barrier.warps);
  if (!whole_block && !(barrier.threads && barrier.arrivals * WARP_LANES >= barrier.threads))
    return;
  block->barriers[number] = (Barrier){0};
  block->barriers_in_use &= ~(1u << number);
  worker->meetings++;
  BarrierOpening opening = {block->index, number, barrier.warps, whole_block};
  NOTIFY(worker, block, barrier_open, &opening);

  Votes votes = count_votes(block, number, barrier.warps);
  EACH_BIT (index, barrier.warps) {
    Warp *warp = &block->warps[index];
    for (uint32_t i = warp->waiter_count; i--;) {
      if (!warp->waiters[i].is_counted || warp->waiters[i].key != number) continue;
      deliver(warp, warp->waiters[i].group, votes);
      warp_release_waiter(warp, i);
    }
  }
}

static void count_warp_if_complete(Warp *warp, uint32_t number) {
  LaneMask arrived = 0;
  for (uint32_t i = 0; i < warp->waiter_count; i++)
    if (waits_at(warp, &warp->waiters[i], number) && !warp->waiters[i].is_counted)
      arrived |= warp->waiters[i].group.lanes;
  if (arrived != warp->live) return;

  Barrier *barrier = &warp->block->barriers[number];
  barrier->warps |= 1u << warp->index;
  barrier->arrivals++;
  warp->block->barriers_in_use |= 1u << number;
  for (uint32_t i = warp->waiter_count; i--;) {
    Waiter *waiter = &warp->waiters[i];
    const Instruction *operands = operands_at(warp, waiter->group.basic_block);
    barrier->threads = (uint32_t)input_of(warp, operands, 1, lowest_lane(waiter->group.lanes));
    waiter->is_counted = true;
    if (operands->variant == BARRIER_ARRIVE) warp_release_waiter(warp, i);
  }
  open_if_complete(warp->worker, warp->block, number);
}

bool barrier_arrive(Warp *warp, Group group) {
  const Instruction *operands = operands_at(warp, group.basic_block);
  const uint32_t *numbers = row_at(warp, operands->inputs[0]);
  for (LaneMask rest = group.lanes; rest; rest &= ~group.lanes) {
    uint32_t number = numbers[lowest_lane(rest)];
    uint64_t threads = input_of(warp, operands, 1, lowest_lane(rest));
    group.lanes = rest & lanes_equal_to(numbers, number);
    Actor actor = actor_of(warp, operands, group.lanes);
    if (number >= BARRIER_COUNT)
      return warp_fault(warp, FAULT_ILLEGAL_INSTRUCTION, actor.site, rest,
                        "there is no barrier %u: a block has %d", number, BARRIER_COUNT);
    if (threads % WARP_LANES)
      return warp_fault(warp, FAULT_ILLEGAL_INSTRUCTION, actor.site, rest,
                        "a barrier's thread count must be a multiple of %d", WARP_LANES);
    NOTIFY(warp->worker, warp->block, barrier_arrive, &actor, number,
           operands->variant != BARRIER_ARRIVE);
    warp->waiters[warp->waiter_count++] = (Waiter){.group = group, .key = number};
    count_warp_if_complete(warp, number);
  }
  return true;
}

void barriers_note_exit(Warp *warp) {
  if (!warp->live) {
    EACH_BIT (number, warp->block->barriers_in_use)
      open_if_complete(warp->worker, warp->block, number);
  } else if (warp->waiter_count && warp->waiters[0].key < BARRIER_COUNT) {
    count_warp_if_complete(warp, warp->waiters[0].key);
  }
}
