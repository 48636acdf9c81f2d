// Decides which block a worker runs next. All that it needs to go on later is kept in the worker.
#include <string.h>

#include "common/base/memory.h"
#include "common/emulator/exec/machine.h"

// A worker takes neighbouring blocks, to stay out of the others' cache lines, but few enough that
// all finish at about the same time.
enum { BATCHES_PER_WORKER = 64 };

// Blocks that wait for each other may together run this many times one block's limit.
enum { GROUP_LIMIT_FACTOR = 8 };

static const char stalled_reason[] =
    "this loop repeats with nothing changing, and no thread is left that could end it";
static const char waiting_reason[] = "the blocks keep waiting for each other in this loop";

// The first block from `index` on that is to run.
static uint64_t skip_unsampled(const Launch *launch, uint64_t index) {
  for (size_t i = 0; launch->is_sampled && i < launch->observer_count; i++) {
    AttachedObserver observer = launch->observers[i];
    if (observer.table->next_block && index < dim3_volume(launch->grid))
      index = observer.table->next_block(observer.state, index);
  }
  return index;
}

// After a fault, the blocks below it still run, so the fault that is reported is always the same.
static Block *start_next_block(Worker *worker) {
  RunningLaunch *running = worker->running;
  if (worker->next_block == worker->end_of_batch) {
    uint64_t batch = running->block_count / (BATCHES_PER_WORKER * running->worker_count) + 1;
    if (running->worker_count == 1) batch = running->block_count;
    worker->next_block = atomic_fetch_add(&running->next_block, batch);
    worker->end_of_batch = worker->next_block + batch;
  }
  uint64_t index = skip_unsampled(&running->launch, worker->next_block);
  if (index >= running->block_count ||
      index > atomic_load_explicit(&running->faulted_block, memory_order_relaxed))
    return NULL;
  worker->next_block = index + 1;
  worker->now.block = index;
  return block_start(worker, index);
}

static void note_faulted_block(RunningLaunch *running, uint64_t index) {
  uint64_t lowest = atomic_load(&running->faulted_block);
  while (index < lowest && !atomic_compare_exchange_weak(&running->faulted_block, &lowest, index))
    continue;
}

void worker_run_independent_blocks(Worker *worker) {
  while (worker->current || (worker->current = start_next_block(worker))) {
    Block *block = worker->current;
    BlockState state = block_run(worker, block);
    worker->is_suspended = state == BLOCK_SUSPENDED;
    if (worker->is_suspended) return;
    if (state == BLOCK_WAITING && !block_is_stalled(block)) continue;
    if (state == BLOCK_WAITING) block_report_hang(worker, block, stalled_reason);
    if (state != BLOCK_FINISHED) note_faulted_block(worker->running, block->index);
    block_end(worker, block);
    worker->current = NULL;
  }
}

static bool can_admit(const Worker *worker) {
  const RunningLaunch *running = worker->running;
  return running->next_block < running->block_count &&
         worker->residents.count < running->launch.resident_blocks;
}

static void begin_pass(Worker *worker) {
  Residents *residents = &worker->residents;
  RunningLaunch *running = worker->running;
  if (can_admit(worker))
    running->next_block = skip_unsampled(&running->launch, running->next_block);
  residents->is_admitting = can_admit(worker);
  residents->cursor = residents->is_admitting ? residents->count : 0;
  if (!residents->is_admitting) return;
  Block *block = block_start(worker, running->next_block++);
  *APPEND(residents->blocks, residents->count) = block;
}

// Gives each block from the cursor on a go. Returns whether any ended.
static bool run_pass(Worker *worker) {
  Residents *residents = &worker->residents;
  bool has_ended = false;
  while (residents->cursor < residents->count && !worker->fault.kind) {
    Block **place = &residents->blocks[residents->cursor], *block = *place;
    uint64_t before = block->instructions, idle_before = block->idle_nanoseconds;
    BlockState state = block_is_stalled(block) ? BLOCK_WAITING : block_run(worker, block);
    residents->work += block->instructions - before;
    // Time on the kernel's clock counts too, or a wait for the host would time out at once.
    residents->recent_work +=
        block->instructions - before + (block->idle_nanoseconds - idle_before) / residents->count;
    worker->is_suspended = state == BLOCK_SUSPENDED;
    if (worker->is_suspended) break;
    if (state != BLOCK_FINISHED) {
      residents->cursor++;
      continue;
    }
    block_end(worker, block);
    memmove(place, place + 1, (--residents->count - residents->cursor) * sizeof *place);
    residents->work = residents->recent_work = 0;
    has_ended = true;
  }
  return has_ended;
}

static bool all_stalled(const Residents *residents) {
  for (size_t i = 0; i < residents->count; i++)
    if (!block_is_stalled(residents->blocks[i])) return false;
  return true;
}

// Blocks run one after another. When one waits, further ones start beside it, as many as the card
// would hold.
LaunchProgress worker_run_dependent_blocks(Worker *worker, uint64_t patience) {
  Residents *residents = &worker->residents;
  // Memory may have changed since the last call, which voids every proof that a loop is stalled.
  if (residents->count && !worker->is_suspended) worker->writes++;
  uint64_t earlier_writes = worker->writes;
  residents->recent_work = 0;
  LaunchProgress progress = {0};
  while (!worker->fault.kind && (residents->count || can_admit(worker))) {
    if (!worker->is_suspended) begin_pass(worker);
    progress.has_written |= run_pass(worker);
    if (worker->is_suspended || worker->fault.kind) break;
    if (residents->is_admitting || !residents->count) continue;
    progress.is_stalled = !can_admit(worker) && all_stalled(residents);
    if (progress.is_stalled) break;
    if (residents->work / GROUP_LIMIT_FACTOR > worker->running->launch.instruction_limit)
      block_report_hang(worker, residents->blocks[0], waiting_reason);
    if (!can_admit(worker) && residents->recent_work >= patience) break;
  }
  progress.is_finished = worker->fault.kind || !(residents->count || can_admit(worker));
  progress.is_suspended = worker->is_suspended;
  progress.has_written |= worker->writes != earlier_writes;
  return progress;
}

void worker_drop_blocks(Worker *worker, bool as_hang) {
  Residents *residents = &worker->residents;
  if (as_hang && residents->count && !worker->is_suspended && !worker->fault.kind)
    block_report_hang(worker, residents->blocks[0],
                      all_stalled(residents) ? stalled_reason : waiting_reason);
  for (size_t i = 0; i < residents->count; i++) block_end(worker, residents->blocks[i]);
  if (worker->current) block_end(worker, worker->current);
}
