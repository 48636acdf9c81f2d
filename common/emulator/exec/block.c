// Runs one block: its warps take turns, in order, until all have ended or none can go on.
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/emulator/exec/machine.h"

// A block that keeps polling lets other blocks run after a while: sooner if it writes nothing.
enum { PATIENCE = 1024, COST_OF_A_QUIET_ROUND = 64 };

static void reset_warp(Worker *worker, Block *block, uint32_t index) {
  const Program *program = worker->program;
  uint64_t threads_left = dim3_volume(worker->running->launch.block) - index * WARP_LANES;
  Warp *warp = &block->warps[index];
  // Field by field, since clearing the lists too would cost as much as a short kernel.
  warp->storage = NULL;
  warp->resting = 0;
  warp->tracers = 0;
  warp->last_storers = 0;
  warp->suspended_at = NULL;
  warp->progress = (LoopProgress){0};
  warp->ready_count = warp->waiter_count = 0;
  warp->worker = worker;
  warp->block = block;
  warp->index = index;
  warp->live = (LaneMask)low_bits(ALL_LANES, (unsigned)threads_left);
  warp->ready[warp->ready_count++] =
      (Group){program->functions[program->function_count - 1].entry, warp->live};
}

static Block *take_block(Worker *worker) {
  Block *block = worker->spare_blocks;
  if (block) {
    worker->spare_blocks = block->next_spare;
    return block;
  }
  block = allocate(1, sizeof *block + worker->running->warp_count * sizeof(Warp));
  block->shared = allocate_rows(worker->running->shared_bytes);
  block->observers = block_observers_create(worker);
  return block;
}

Block *block_start(Worker *worker, uint64_t index) {
  const RunningLaunch *running = worker->running;
  Block *block = take_block(worker);
  *block = (Block){.index = index,
                   .position = dim3_at(running->launch.grid, index),
                   .observers = block->observers,
                   .shared = memset(block->shared, POISON_BYTE, running->shared_bytes),
                   .live_warps = (uint32_t)low_bits(UINT32_MAX, running->warp_count)};
  for (uint32_t i = 0; i < running->warp_count; i++) reset_warp(worker, block, i);
  block_observers_choose(block->observers, index);
  NOTIFY(worker, block, block_begin, index);
  return block;
}

void block_end(Worker *worker, Block *block) {
  NOTIFY(worker, block, block_end);
  worker->stopwatch.has_block_ended = true;
  if (block->output.bytes)
    *APPEND(worker->outputs, worker->output_count) = (BlockOutput){block->index, block->output};
  block->next_spare = worker->spare_blocks;
  worker->spare_blocks = block;
}

void worker_free_blocks(Worker *worker) {
  while (worker->spare_blocks) {
    Block *block = worker->spare_blocks;
    worker->spare_blocks = block->next_spare;
    block_observers_destroy(block->observers);
    free(block->shared);
    free(block);
  }
}

// Returns false if the block is stuck for good.
static bool break_deadlock(Worker *worker, Block *block) {
  if (worker->running->launch.survives_errors)
    EACH_BIT (index, block->live_warps)
      if (collectives_break_deadlock(&block->warps[index])) return true;

  EACH_BIT (index, block->live_warps) {
    Warp *warp = &block->warps[index];
    for (const Waiter *waiter = warp->waiters; waiter < warp->waiters + warp->waiter_count;
         waiter++) {
      const Site *site = site_of(warp, operands_at(warp, waiter->group.basic_block));
      if (site->kind != SITE_BARRIER)
        return warp_fault(warp, FAULT_DEADLOCK, site, waiter->group.lanes,
                          "the mask 0x%08x names lanes that never come to this warp-level call",
                          waiter->key);
    }
  }
  Warp *warp = &block->warps[lowest_lane(block->live_warps)];
  Group group = warp->waiters[0].group;
  return warp_fault(warp, FAULT_DEADLOCK, site_of(warp, operands_at(warp, group.basic_block)),
                    group.lanes, "this barrier waits for threads that are waiting at another one");
}

// The branch that closes the innermost loop around `basic_block`, or failing that its first site.
static const Site *site_of_loop(const Program *program, uint32_t basic_block) {
  for (const BasicBlock *end = &program->basic_blocks[basic_block];
       end < program->basic_blocks + program->basic_block_count; end++)
    if (end->ending == END_LOOP && end->next <= basic_block)
      return &program->sites[end->first_site];
  uint32_t site = program->basic_blocks[basic_block].first_site;
  return &program->sites[site < program->kernel.site_count ? site : 0];
}

void block_report_hang(Worker *worker, Block *block, const char *reason) {
  Warp *warp = &block->warps[lowest_lane(block->live_warps)];
  EACH_BIT (index, block->live_warps)
    if (!warp->ready_count) warp = &block->warps[index];
  Group group = warp->ready_count ? warp->ready[warp->ready_count - 1] : warp->waiters[0].group;
  warp_fault(warp, FAULT_HANG, site_of_loop(worker->program, group.basic_block), group.lanes, "%s",
             reason);
}

static RunOutcome run_round(Worker *worker, Block *block) {
  Round *round = &block->round;
  if (!round->warps_left)
    *round = (Round){.warps_left = block->live_warps, .earlier_writes = worker->writes};
  for (; round->warps_left; round->warps_left &= round->warps_left - 1) {
    Warp *warp = &block->warps[lowest_lane(round->warps_left)];
    if (!warp->ready_count && !warp->suspended_at) continue;
    round->has_run = true;
    RunOutcome outcome = warp_take_turn(warp);
    if (outcome != RUN_YIELD) return outcome;
  }
  return round->has_run || break_deadlock(worker, block) ? RUN_ON : RUN_FAULT;
}

BlockState block_run(Worker *worker, Block *block) {
  RunningLaunch *running = worker->running;
  worker->wanted = block->observers->wanted;
  if (!block->round.warps_left) block->impatience = 0;
  while (block->impatience < PATIENCE) {
    uint64_t before = block->instructions;
    RunOutcome outcome = run_round(worker, block);
    bool is_overdue = worker_is_overdue(worker, block, block->instructions - before);
    if (outcome != RUN_ON) return outcome == RUN_SUSPEND ? BLOCK_SUSPENDED : BLOCK_FAULTED;
    if (!block->live_warps) return BLOCK_FINISHED;
    if (block->index > atomic_load_explicit(&running->faulted_block, memory_order_relaxed))
      return BLOCK_FAULTED;
    if (block->instructions >= block->cycle.next_look) block_look_for_cycle(worker, block);
    if (block_is_stalled(block)) break;
    if (is_overdue || block->instructions > running->launch.instruction_limit) {
      // The words are the same for both limits, as a machine's speed decides which comes first.
      block_report_hang(worker, block,
                        "the block was stopped after a long time, still in this loop");
      return BLOCK_FAULTED;
    }
    if (block->round.has_polled)
      block->impatience +=
          block->round.earlier_writes == worker->writes ? COST_OF_A_QUIET_ROUND : 1;
  }
  return BLOCK_WAITING;
}
