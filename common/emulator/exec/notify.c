// Keeps the observers' states for workers and blocks, and who traces which warp.
#include <stdlib.h>

#include "common/base/memory.h"
#include "common/emulator/exec/machine.h"

void worker_attach_observers(Worker *worker) {
  const Launch *launch = &worker->running->launch;
#pragma omp critical(worker_begin)
  for (size_t i = 0; i < launch->observer_count; i++) {
    AttachedObserver observer = launch->observers[i];
    worker->observer_states[i] = observer.table->worker_begin
                                     ? observer.table->worker_begin(observer.state, &worker->now)
                                     : observer.state;
  }
}

void worker_detach_observers(Worker *worker) {
  const Launch *launch = &worker->running->launch;
  for (size_t i = 0; i < launch->observer_count; i++) {
    const KernelObserver *table = launch->observers[i].table;
    if (table->worker_end) table->worker_end(worker->observer_states[i]);
  }
}

static void list_callbacks(BlockObservers *observers) {
  WantedEvents wanted = {.tracers = SUSPENSION_REQUESTED};
  AccessCallback *on_access = observers->on_access;
  for (size_t i = 0; observers->all[i].table; i++) {
    const KernelObserver *table = observers->all[i].table;
    if (table->access) *on_access++ = (AccessCallback){table->access, observers->all[i].state};
    if (table->access) wanted.spaces |= spaces_reported_with(SPACE_GLOBAL);
    if (table->local_access) wanted.spaces |= spaces_reported_with(SPACE_LOCAL);
    if (table->constant_access) wanted.spaces |= spaces_reported_with(SPACE_CONSTANT);
    if (table->before_step) wanted.tracers |= 1u << i;
    if (table->basic_block) wanted.basic_blocks = true;
  }
  *on_access = (AccessCallback){0};
  observers->wanted = wanted;
}

BlockObservers *block_observers_create(const Worker *worker) {
  const Launch *launch = &worker->running->launch;
  BlockObservers *observers = allocate(1, sizeof *observers);
  for (size_t i = 0; i < launch->observer_count; i++) {
    const KernelObserver *table = launch->observers[i].table;
    void *state = worker->observer_states[i];
    observers->all[i].state = table->block_create ? table->block_create(state) : state;
  }
  return observers;
}

void block_observers_choose(const Worker *worker, BlockObservers *observers, uint64_t block) {
  static const KernelObserver nobody = {0};
  const Launch *launch = &worker->running->launch;
  bool has_changed = false;
  for (size_t i = 0; i < launch->observer_count; i++) {
    const KernelObserver *table = launch->observers[i].table;
    if (table->watches_block && !table->watches_block(observers->all[i].state, block))
      table = &nobody;
    has_changed |= observers->all[i].table != table;
    observers->all[i].table = table;
  }
  if (has_changed) list_callbacks(observers);
}

void block_observers_destroy(const Worker *worker, BlockObservers *observers) {
  const Launch *launch = &worker->running->launch;
  for (size_t i = 0; i < launch->observer_count; i++) {
    const KernelObserver *table = launch->observers[i].table;
    if (table->block_destroy) table->block_destroy(observers->all[i].state);
  }
  free(observers);
}

void observer_trace(const KernelObserver *observer, const Actor *actor, bool on) {
  Warp *warp = actor->state;
  uint32_t bit = 1;
  for (const AttachedObserver *each = warp->block->observers->all; each->table != observer; each++)
    bit <<= 1;
  warp->tracers = on ? warp->tracers | bit : warp->tracers & ~bit;
}

void observer_suspend(const Actor *actor) { actor->state->tracers |= SUSPENSION_REQUESTED; }

void warp_announce_step(Warp *warp, const Actor *actor) {
  warp->worker->now.event++;
  EACH_BIT (index, warp->tracers & ~(uint32_t)SUSPENSION_REQUESTED) {
    const AttachedObserver *tracer = &warp->block->observers->all[index];
    if (tracer->table->before_step) tracer->table->before_step(tracer->state, actor);
  }
}

void warp_report_step(Warp *warp, const InstructionStep *step) {
  warp->worker->now.event++;
  EACH_BIT (index, warp->tracers & ~(uint32_t)SUSPENSION_REQUESTED) {
    const AttachedObserver *tracer = &warp->block->observers->all[index];
    if (tracer->table->step) tracer->table->step(tracer->state, step);
  }
}
