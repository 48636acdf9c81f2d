// Keeps the observers' states for workers and blocks, and who traces which warp.
#include <stdlib.h>

#include "common/base/memory.h"
#include "common/emulator/exec/machine.h"

void launch_survey_observers(RunningLaunch *running) {
  running->stopping_tracers = SUSPENSION_REQUESTED;
  for (size_t i = 0; i < running->launch.observer_count; i++) {
    const KernelObserver *table = running->launch.observers[i].table;
    if (table->access) running->observed_spaces |= 1u << SPACE_GLOBAL | 1u << SPACE_SHARED;
    if (table->local_access) running->observed_spaces |= 1u << SPACE_LOCAL;
    if (table->constant_access)
      running->observed_spaces |= 1u << SPACE_CONSTANT | 1u << SPACE_PARAMETER;
    if (table->before_step) running->stopping_tracers |= 1u << i;
    running->observes_basic_blocks |= table->basic_block != NULL;
  }
}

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

BlockObservers *block_observers_create(const Worker *worker) {
  const Launch *launch = &worker->running->launch;
  BlockObservers *observers = allocate(1, sizeof *observers);
  AccessCallback *on_access = observers->on_access;
  for (size_t i = 0; i < launch->observer_count; i++) {
    const KernelObserver *table = launch->observers[i].table;
    void *state = worker->observer_states[i];
    if (table->block_create) state = table->block_create(state);
    observers->all[i] = (AttachedObserver){table, state};
    if (table->access) *on_access++ = (AccessCallback){table->access, state};
  }
  return observers;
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
