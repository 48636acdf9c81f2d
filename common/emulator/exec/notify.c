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

static void list_access_callbacks(BlockObservers *observers, AccessEvent event) {
  AccessCallback *next = observers->on_access[event];
  for (size_t i = 0; observers->all[i].table; i++) {
    const KernelObserver *table = observers->all[i].table;
    next->call = event == EVENT_ACCESS         ? table->access
                 : event == EVENT_LOCAL_ACCESS ? table->local_access
                                               : table->constant_access;
    next->state = observers->all[i].state;
    if (next->call && !(observers->without_accesses >> i & 1)) next++;
  }
  *next = (AccessCallback){0};
  observers->wanted.accesses[event] = next != observers->on_access[event];
}

static void withhold_accesses(BlockObservers *observers, uint32_t from) {
  observers->without_accesses = from;
  for (AccessEvent event = 0; event < ACCESS_EVENT_COUNT; event++)
    list_access_callbacks(observers, event);
}

BlockObservers *block_observers_create(const Worker *worker) {
  const Launch *launch = &worker->running->launch;
  BlockObservers *observers = allocate(1, sizeof *observers);
  observers->wanted.tracers = SUSPENSION_REQUESTED;
  for (size_t i = 0; i < launch->observer_count; i++) {
    const KernelObserver *table = launch->observers[i].table;
    void *state = worker->observer_states[i];
    observers->all[i] =
        (AttachedObserver){table, table->block_create ? table->block_create(state) : state};
    if (table->before_step) observers->wanted.tracers |= 1u << i;
    if (table->basic_block) observers->wanted.basic_blocks = true;
  }
  withhold_accesses(observers, 0);
  return observers;
}

void block_observers_choose(BlockObservers *observers, uint64_t block) {
  uint32_t declining = 0;
  for (size_t i = 0; observers->all[i].table; i++) {
    AttachedObserver observer = observers->all[i];
    if (observer.table->wants_accesses && !observer.table->wants_accesses(observer.state, block))
      declining |= 1u << i;
  }
  if (declining != observers->without_accesses) withhold_accesses(observers, declining);
}

void block_observers_destroy(BlockObservers *observers) {
  for (const AttachedObserver *each = observers->all; each->table; each++)
    if (each->table->block_destroy) each->table->block_destroy(each->state);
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

void warp_report_oddity(Warp *warp, const Instruction *instruction, LaneMask lanes, Oddity oddity) {
  Actor actor = actor_of(warp, instruction, lanes);
  NOTIFY(warp->worker, warp->block, oddity, &actor, oddity);
}
