#include "common/emulator/observers/timing/recording.h"

#include <stdlib.h>

#include "common/base/memory.h"

// The sample is this many times what an SM holds at once, but at least so many blocks.
enum { SAMPLED_WAVES = 4, FEWEST_SAMPLED_BLOCKS = 16 };

// The lines of requests that a launch's traces keep in all, and that each list keeps at least.
enum { KEPT_LINES = 1 << 21, FEWEST_KEPT_LINES = 64 };

typedef struct RecordingWorker {
  Recording *recording;
  uint64_t blocks, instructions, longest_warp;
} RecordingWorker;

typedef struct {
  RecordingWorker *worker;
  BlockTrace *trace; // or NULL
  uint64_t instructions[MAX_BLOCK_WARPS];
} RecordedBlock;

static uint32_t warp_count(const Workload *workload) {
  return (workload->threads + WARP_LANES - 1) / WARP_LANES;
}

static Workload lay_out(const LaunchContext *context, const CompiledKernel *compiled) {
  const Launch *launch = &context->launch;
  uint64_t sms = context->card->attributes[ATTRIBUTE_MultiProcessorCount];
  Workload workload = {.card = context->card,
                       .compiled = compiled,
                       .resources = context->resources,
                       .shared_bytes =
                           launch->kernel->static_shared_bytes + launch->dynamic_shared_bytes,
                       .threads = (uint32_t)dim3_volume(launch->block),
                       .blocks = dim3_volume(launch->grid)};
  workload.occupancy =
      occupancy_of(context->card, context->resources, workload.threads, workload.shared_bytes);
  if (!workload.occupancy.blocks) workload.occupancy.blocks = 1; // the device has let it run
  workload.blocks_per_sm = (workload.blocks - 1) / sms + 1;
  workload.resident = workload.blocks_per_sm < workload.occupancy.blocks
                          ? (uint32_t)workload.blocks_per_sm
                          : workload.occupancy.blocks;
  return workload;
}

// A block that polls may wait for any before it, and for any at all if the card holds them all.
void recording_start(Recording *recording, const LaunchContext *context,
                     const CompiledKernel *compiled) {
  Workload *workload = &recording->workload;
  *workload = lay_out(context, compiled);
  bool may_wait = context->launch.kernel->polls && context->launch.is_sampled;
  recording->runs_all = may_wait && workload->blocks_per_sm <= workload->resident;
  workload->is_prefix = may_wait && !recording->runs_all;
  size_t count = (size_t)SAMPLED_WAVES * workload->resident;
  recording->sample =
      sample_choose(workload->blocks, count > FEWEST_SAMPLED_BLOCKS ? count : FEWEST_SAMPLED_BLOCKS,
                    workload->is_prefix);
  workload->traces = allocate(recording->sample.count, sizeof *workload->traces);
  size_t lists = recording->sample.count * warp_count(workload) * (compiled->access_count + 1);
  recording->lines_per_list = (uint32_t)(KEPT_LINES / lists + FEWEST_KEPT_LINES);
}

void *recording_begin_worker(void *launch, const EventOrder *now) {
  (void)now;
  RecordingWorker *worker = allocate(1, sizeof *worker);
  worker->recording = launch;
  worker->recording->only_worker = worker;
  return worker;
}

void recording_end_worker(void *state) {
  RecordingWorker *worker = state;
  Workload *workload = &worker->recording->workload;
  workload->blocks_run += worker->blocks;
  workload->instructions += worker->instructions;
  if (workload->longest_warp < worker->longest_warp) workload->longest_warp = worker->longest_warp;
  free(worker);
}

uint64_t recording_next_block(void *launch, uint64_t candidate) {
  Recording *recording = launch;
  if (recording->runs_none) return recording->sample.block_count;
  if (recording->runs_all) return candidate;
  uint64_t next = sample_next_block(&recording->sample, candidate,
                                    recording->only_worker->instructions, recording->budget);
  return next == candidate || !recording->workload.is_prefix ? next : recording->sample.block_count;
}

void *recording_create_block(void *worker) {
  RecordedBlock *block = allocate(1, sizeof *block);
  block->worker = worker;
  return block;
}

void recording_take_run(void *state, const BasicBlockRun *run) {
  RecordedBlock *block = state;
  block->instructions[run->warp] += run->site_count;
  if (block->trace) trace_add_run(block->trace, run);
}

void recording_take_access(void *block, const Access *access) {
  trace_add_access(((RecordedBlock *)block)->trace, access);
}

void recording_take_sync(void *state, const WarpSync *sync) {
  RecordedBlock *block = state;
  if (block->trace) trace_add_sync(block->trace, sync);
}

void recording_end_block(void *state) {
  RecordedBlock *block = state;
  RecordingWorker *worker = block->worker;
  uint64_t instructions = 0, longest = 0;
  for (uint32_t warp = 0; warp < warp_count(&worker->recording->workload); warp++) {
    instructions += block->instructions[warp];
    if (longest < block->instructions[warp]) longest = block->instructions[warp];
    block->instructions[warp] = 0;
  }
  worker->blocks++;
  worker->instructions += instructions;
  if (worker->longest_warp < longest) worker->longest_warp = longest;
  if (!block->trace) return;
  block->trace->instructions = instructions;
  block->trace->longest_warp = longest;
  trace_finish(block->trace);
}

bool recording_traces_block(void *state, uint64_t index) {
  RecordedBlock *block = state;
  Recording *recording = block->worker->recording;
  Workload *workload = &recording->workload;
  size_t rank = sample_rank(&recording->sample, index);
  block->trace = NULL;
  if (rank == recording->sample.count || recording->sample.indices[rank] != index) return false;
  block->trace = workload->traces[rank] =
      trace_create(workload->compiled, warp_count(workload), recording->lines_per_list);
  return true;
}

void recording_take_counts(void *launch, const SiteCount *counts) {
  Workload *workload = &((Recording *)launch)->workload;
  const Kernel *kernel = workload->compiled->kernel;
  for (size_t i = 0; i < kernel->site_count; i++) {
    workload->lanes += (double)counts[i].lanes;
    if (kernel->sites[i].kind != SITE_ATOMIC)
      workload->flops += (double)counts[i].lanes * kernel->sites[i].flops;
  }
}

bool recording_finish(Recording *recording) {
  Workload *workload = &recording->workload;
  BlockTrace **traces = workload->traces;
  double traced_instructions = 0;
  for (size_t i = 0; i < recording->sample.count; i++) {
    BlockTrace *trace = traces[i];
    if (!trace) continue;
    size_t place = workload->trace_count++;
    traces[place] = trace;
    if (trace->longest_warp > traces[0]->longest_warp) {
      traces[place] = traces[0];
      traces[0] = trace;
    }
    traced_instructions += (double)trace->instructions;
  }
  if (!workload->trace_count) return false;
  workload_spread_own_traces(workload);
  // Blocks that ran before the launch proved too long are from its start, and no fair sample.
  workload->mean_instructions = workload->blocks_run == workload->blocks
                                    ? (double)workload->instructions / (double)workload->blocks
                                    : traced_instructions / (double)workload->trace_count;
  return true;
}

void recording_free(Recording *recording) {
  for (size_t i = 0; i < recording->workload.trace_count; i++)
    trace_free(recording->workload.traces[i]);
  free(recording->workload.traces);
  sample_free(&recording->sample);
}
