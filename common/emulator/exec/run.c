// Spreads a launch's blocks over cores, and puts the results together.
#include "common/emulator/exec/run.h"

#include <stdlib.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include "common/base/memory.h"
#include "common/emulator/exec/machine.h"

enum { DEFAULT_MULTIPROCESSORS = 16, DEFAULT_RESIDENT_BLOCKS = 256 };

uint32_t launch_worker_limit(void) {
#ifdef _OPENMP
  return (uint32_t)omp_get_max_threads();
#else
  return 1;
#endif
}

static Worker *worker_create(RunningLaunch *running) {
  const Program *program = running->program;
  Worker *worker = allocate_rows(sizeof *worker);
  worker->running = running;
  worker->program = program;
  worker->basic_block_counts = allocate_rows(program->basic_block_count * sizeof(SiteCount));
  worker->guarded_off = allocate_rows(program->kernel.site_count * sizeof(uint64_t));
  if (running->launch.observer_count) {
    worker->known_patterns = allocate_rows(KNOWN_PATTERNS * sizeof(AddressPattern));
    worker->layouts = allocate(program->kernel.site_count, sizeof *worker->layouts);
  }
  worker_attach_observers(worker);
  return worker;
}

static void worker_end(Worker *worker, bool as_hang) {
  worker_drop_blocks(worker, as_hang);
  worker_free_blocks(worker);
  worker_detach_observers(worker);
}

static void worker_free(Worker *worker) {
  worker_free_storage(worker);
  for (size_t i = 0; worker->layouts && i < worker->program->kernel.site_count; i++)
    free(worker->layouts[i]);
  free(worker->layouts);
  free(worker->residents.blocks);
  free(worker->basic_block_counts);
  free(worker->guarded_off);
  free(worker->known_patterns);
  free(worker->outputs);
  free(worker);
}

static uint64_t add_counts(const Worker *worker, SiteCount *counts) {
  const Program *program = worker->program;
  uint64_t instructions = 0;
  for (size_t i = 0; i < program->basic_block_count; i++) {
    const BasicBlock *basic_block = &program->basic_blocks[i];
    SiteCount count = worker->basic_block_counts[i];
    instructions += count.executions * basic_block->site_count;
    for (uint32_t site = basic_block->first_site;
         site < basic_block->first_site + basic_block->site_count; site++) {
      counts[site].executions += count.executions;
      counts[site].lanes += count.lanes - worker->guarded_off[site];
    }
  }
  return instructions;
}

static int by_block(const void *left, const void *right) {
  uint64_t a = ((const BlockOutput *)left)->block, b = ((const BlockOutput *)right)->block;
  return a < b ? -1 : a > b;
}

// Blocks past a fault ran only if there were cores to spare, so what they printed is dropped.
static Text join_outputs(const RunningLaunch *running) {
  Worker *const *workers = running->workers;
  BlockOutput *outputs = NULL;
  size_t count = 0;
  for (uint32_t i = 0; i < running->worker_count; i++)
    for (size_t j = 0; j < workers[i]->output_count; j++)
      *APPEND(outputs, count) = workers[i]->outputs[j];
  if (count) qsort(outputs, count, sizeof *outputs, by_block);
  Text joined = {0};
  for (size_t i = 0; i < count; i++) {
    if (outputs[i].block <= running->faulted_block)
      text_append_bytes(&joined, outputs[i].text.bytes, outputs[i].text.length);
    text_free(&outputs[i].text);
  }
  free(outputs);
  return joined;
}

static LaunchResult collect(const RunningLaunch *running) {
  Worker *const *workers = running->workers;
  LaunchResult result = {.output = join_outputs(running)};
  SiteCount *counts = allocate(running->program->kernel.site_count, sizeof *counts);
  for (uint32_t i = 0; i < running->worker_count; i++) {
    result.instructions += add_counts(workers[i], counts);
    result.lost_output |= workers[i]->lost_output;
    if (workers[i]->fault.kind && workers[i]->fault_block <= running->faulted_block)
      result.fault = workers[i]->fault;
  }
  for (size_t i = 0; i < running->launch.observer_count; i++) {
    AttachedObserver observer = running->launch.observers[i];
    if (observer.table->counts) observer.table->counts(observer.state, counts);
  }
  free(counts);
  return result;
}

static void prepare(RunningLaunch *running, const Launch *given) {
  Launch *launch = &running->launch;
  *launch = *given;
  if (!launch->multiprocessors) launch->multiprocessors = DEFAULT_MULTIPROCESSORS;
  if (!launch->resident_blocks) launch->resident_blocks = DEFAULT_RESIDENT_BLOCKS;
  if (!launch->instruction_limit) launch->instruction_limit = DEFAULT_INSTRUCTION_LIMIT;
  if (!launch->max_workers || launch->max_workers > launch_worker_limit())
    launch->max_workers = launch_worker_limit();
  running->program = launch->kernel->program;
  running->block_count = dim3_volume(launch->grid);
  if (launch->grid_workspace && running->block_count <= UINT32_MAX)
    launch->resident_blocks = (uint32_t)running->block_count;
  running->warp_count = (uint32_t)(dim3_volume(launch->block) + WARP_LANES - 1) / WARP_LANES;
  running->shared_bytes = launch_shared_bytes(launch);
  running->worker_count =
      launch->kernel->is_order_sensitive || launch->is_sampled ? 1 : launch->max_workers;
  if (running->worker_count > running->block_count)
    running->worker_count = (uint32_t)running->block_count;
  running->faulted_block = UINT64_MAX;
  running->workers = allocate(running->worker_count, sizeof *running->workers);
  launch_prepare_presets(running);
}

// A launch of an impossible shape has no workers.
RunningLaunch *launch_start(const Launch *launch) {
  RunningLaunch *running = allocate_rows(sizeof *running);
  uint64_t threads = dim3_volume(launch->block);
  if (threads && threads <= MAX_BLOCK_THREADS && dim3_volume(launch->grid) &&
      launch->dynamic_shared_bytes <= MAX_SHARED_BYTES)
    prepare(running, launch);
  return running;
}

// A worker's own thread makes it, so that its memory shares no cache line with another's.
static Worker *worker_at(RunningLaunch *running, uint32_t index) {
  if (!running->workers[index]) running->workers[index] = worker_create(running);
  return running->workers[index];
}

LaunchProgress launch_resume(RunningLaunch *running, uint64_t patience) {
  uint32_t count = running->worker_count;
  if (!count) return (LaunchProgress){.is_finished = true};
  for (uint32_t i = 0; i < count; i++)
    if (running->workers[i]) running->workers[i]->stopwatch.read_at = 0;
  if (running->launch.kernel->is_order_sensitive)
    return worker_run_dependent_blocks(worker_at(running, 0), patience);
#pragma omp parallel for num_threads(count) if (count > 1)
  for (uint32_t i = 0; i < count; i++) worker_run_independent_blocks(worker_at(running, i));
  bool is_suspended = false;
  for (uint32_t i = 0; i < count; i++) is_suspended |= running->workers[i]->is_suspended;
  return (LaunchProgress){
      .is_finished = !is_suspended, .is_suspended = is_suspended, .has_written = true};
}

LaunchResult launch_finish(RunningLaunch *running, bool as_hang) {
  LaunchResult result = {.fault = {.kind = FAULT_UNSUPPORTED, .message = "a launch of this shape"}};
  for (uint32_t i = 0; i < running->worker_count; i++) worker_end(worker_at(running, i), as_hang);
  if (running->worker_count) result = collect(running);
  for (uint32_t i = 0; i < running->worker_count; i++) worker_free(running->workers[i]);
  free(running->workers);
  free(running->preset_rows);
  free(running->varying_presets);
  free(running);
  return result;
}

LaunchResult launch_run(const Launch *launch) {
  RunningLaunch *running = launch_start(launch);
  while (launch_resume(running, ENDLESS_PATIENCE).is_suspended) continue;
  return launch_finish(running, true);
}
