// Spreads a launch's blocks over cores, and puts the results together.
#include "common/emulator/exec/run.h"

#include <stdlib.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include "common/base/memory.h"
#include "common/emulator/exec/machine.h"

enum { DEFAULT_MULTIPROCESSORS = 16, DEFAULT_RESIDENT_BLOCKS = 256 };

// A worker takes neighbouring blocks, to stay out of the others' cache lines, but few enough that
// all finish at about the same time.
enum { BATCHES_PER_WORKER = 64 };

// Blocks that wait for each other may together run this many times one block's limit.
enum { GROUP_LIMIT_FACTOR = 8 };

uint32_t launch_worker_limit(void) {
#ifdef _OPENMP
  return (uint32_t)omp_get_max_threads();
#else
  return 1;
#endif
}

static const char stalled_reason[] =
    "this loop repeats with nothing changing, and no thread is left that could end it";

static BlockState run_alone(Worker *worker, uint64_t index) {
  Block *block = block_start(worker, index);
  BlockState state;
  while ((state = block_run(worker, block)) == BLOCK_WAITING && !block_is_stalled(block)) continue;
  if (state == BLOCK_WAITING) block_report_hang(worker, block, stalled_reason);
  block_end(worker, block);
  return state;
}

// After a fault, the blocks below it still run, so the fault that is reported is always the same.
static void run_independent_blocks(Worker *worker) {
  RunningLaunch *running = worker->running;
  uint64_t batch = running->block_count / (BATCHES_PER_WORKER * running->worker_count) + 1;
  for (;;) {
    uint64_t first = atomic_fetch_add(&running->next_block, batch);
    for (uint64_t index = first; index < first + batch; index++) {
      uint64_t faulted = atomic_load_explicit(&running->faulted_block, memory_order_relaxed);
      if (index >= running->block_count || index > faulted) return;
      if (run_alone(worker, index) == BLOCK_FINISHED) continue;
      while (index < faulted &&
             !atomic_compare_exchange_weak(&running->faulted_block, &faulted, index))
        continue;
      return;
    }
  }
}

typedef struct {
  Block **blocks;
  size_t count;
  uint64_t work; // instructions since a block last finished
} Residents;

// Gives each block from `first` on a go. Returns false after a fault.
static bool run_residents(Worker *worker, Residents *residents, size_t first) {
  size_t kept = first;
  for (size_t i = first; i < residents->count; i++) {
    Block *block = residents->blocks[i];
    uint64_t before = block->instructions;
    bool is_finished = !worker->fault.kind && !block_is_stalled(block) &&
                       block_run(worker, block) == BLOCK_FINISHED;
    residents->work = is_finished ? 0 : residents->work + block->instructions - before;
    if (is_finished)
      block_end(worker, block);
    else
      residents->blocks[kept++] = block;
  }
  residents->count = kept;
  return !worker->fault.kind;
}

static bool all_stalled(const Residents *residents) {
  for (size_t i = 0; i < residents->count; i++)
    if (!block_is_stalled(residents->blocks[i])) return false;
  return true;
}

// Blocks run one after another. When one waits, further ones start beside it, as many as the card
// would hold.
static void run_dependent_blocks(Worker *worker) {
  const RunningLaunch *running = worker->running;
  Residents residents = {0};
  for (uint64_t next = 0; next < running->block_count || residents.count;) {
    bool admits = next < running->block_count && residents.count < running->launch.resident_blocks;
    if (admits) *APPEND(residents.blocks, residents.count) = block_start(worker, next++);
    if (!run_residents(worker, &residents, admits ? residents.count - 1 : 0)) break;
    if (admits || !residents.count) continue;
    if (all_stalled(&residents) &&
        (next == running->block_count || residents.count == running->launch.resident_blocks))
      block_report_hang(worker, residents.blocks[0], stalled_reason);
    else if (residents.work / GROUP_LIMIT_FACTOR > running->launch.instruction_limit)
      block_report_hang(worker, residents.blocks[0],
                        "the blocks keep waiting for each other in this loop");
    if (worker->fault.kind) break;
  }
  for (size_t i = 0; i < residents.count; i++) block_end(worker, residents.blocks[i]);
  free(residents.blocks);
}

static Worker *worker_create(RunningLaunch *running, uint32_t index) {
  const Program *program = running->program;
  Worker *worker = allocate_rows(sizeof *worker);
  worker->running = running;
  worker->program = program;
  worker->observer = running->launch.observer;
  worker->index = index;
  worker->basic_block_counts = allocate_rows(program->basic_block_count * sizeof(SiteCount));
  worker->guarded_off = allocate_rows(program->kernel.site_count * sizeof(uint64_t));
  if (worker->observer)
    worker->known_patterns = allocate_rows(KNOWN_PATTERNS * sizeof(AddressPattern));
  return worker;
}

static void worker_free(Worker *worker) {
  worker_free_storage(worker);
  block_free(worker->spare_block);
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
static Text join_outputs(const RunningLaunch *running, Worker *const *workers) {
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

static LaunchResult collect(const RunningLaunch *running, Worker *const *workers) {
  LaunchResult result = {.output = join_outputs(running, workers)};
  SiteCount *counts = allocate(running->program->kernel.site_count, sizeof *counts);
  for (uint32_t i = 0; i < running->worker_count; i++) {
    result.instructions += add_counts(workers[i], counts);
    if (workers[i]->fault.kind && workers[i]->fault_block <= running->faulted_block)
      result.fault = workers[i]->fault;
  }
  const Observer *observer = running->launch.observer;
  if (observer && observer->fault && result.fault.kind)
    observer->fault(observer->context, &result.fault);
  if (observer && observer->counts) observer->counts(observer->context, counts);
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
  running->shared_bytes = launch->kernel->dynamic_shared_offset + launch->dynamic_shared_bytes;
  running->worker_count = launch->kernel->is_order_sensitive ? 1 : launch->max_workers;
  if (running->worker_count > running->block_count)
    running->worker_count = (uint32_t)running->block_count;
  running->faulted_block = UINT64_MAX;
  launch_prepare_presets(running);
}

LaunchResult launch_run(const Launch *launch) {
  uint64_t threads = dim3_volume(launch->block);
  if (!threads || threads > MAX_BLOCK_THREADS || !dim3_volume(launch->grid) ||
      launch->dynamic_shared_bytes > MAX_SHARED_BYTES)
    return (LaunchResult){
        .fault = {.kind = FAULT_UNSUPPORTED, .message = "a launch of this shape"}};
  RunningLaunch *running = allocate_rows(sizeof *running);
  prepare(running, launch);
  Worker **workers = allocate(running->worker_count, sizeof *workers);
  if (launch->kernel->is_order_sensitive) {
    run_dependent_blocks(workers[0] = worker_create(running, 0));
  } else {
#pragma omp parallel for num_threads(running->worker_count) if (running->worker_count > 1)
    for (uint32_t i = 0; i < running->worker_count; i++)
      run_independent_blocks(workers[i] = worker_create(running, i));
  }
  LaunchResult result = collect(running, workers);
  for (uint32_t i = 0; i < running->worker_count; i++) worker_free(workers[i]);
  free(workers);
  free(running->preset_rows);
  free(running->varying_presets);
  free(running);
  return result;
}
