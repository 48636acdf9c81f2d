// Follows one launch: traces the sampled blocks, and counts the instructions of the others.
#pragma once

#include "common/emulator/observers/shared/context.h"
#include "common/emulator/observers/timing/sample.h"
#include "common/emulator/observers/timing/workload.h"

typedef struct {
  Workload workload; // whole only after recording_finish
  BlockSample sample;
  uint32_t lines_per_list;
  uint64_t budget;                           // for running the launch whole, if it is sampled
  bool runs_all, runs_none;                  // whatever the budget
  const struct RecordingWorker *only_worker; // of a sampled launch
} Recording;

void recording_start(Recording *recording, const LaunchContext *context,
                     const CompiledKernel *compiled);

// Returns false if no traced block has run.
bool recording_finish(Recording *recording);
void recording_free(Recording *recording);

// The callbacks, for a launch whose state starts with a Recording.
void *recording_begin_worker(void *launch, const EventOrder *now);
void recording_end_worker(void *state);
uint64_t recording_next_block(void *launch, uint64_t candidate);
void *recording_create_block(void *worker);
bool recording_traces_block(void *block, uint64_t index);
void recording_take_run(void *state, const BasicBlockRun *run);
void recording_take_access(void *block, const Access *access);
void recording_take_sync(void *state, const WarpSync *sync);
void recording_end_block(void *state);
void recording_take_counts(void *launch, const SiteCount *counts);
