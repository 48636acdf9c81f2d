// A launch as the model sees it: how it spreads over the card, and a sample of its blocks.
#pragma once

#include "common/emulator/card/occupancy.h"
#include "common/emulator/observers/timing/trace.h"

typedef struct {
  const Profile *card;
  const CompiledKernel *compiled;
  KernelResources resources;
  uint32_t shared_bytes, threads;
  uint64_t blocks;
  Occupancy occupancy;
  uint64_t blocks_per_sm; // that the busiest SM runs in all
  uint32_t resident;      // and at once

  BlockTrace **traces; // the one with the longest warp comes first
  size_t trace_count;
  bool is_prefix;           // they are the grid's first blocks, and not spread over it
  double mean_instructions; // of a block of the whole launch

  // Of the blocks that ran, whether or not they were traced. Instructions are PTX, for a warp.
  uint64_t blocks_run, instructions, longest_warp;
  double lanes, flops;
} Workload;

// The SMs that share L2 and DRAM with the busiest, counted by how much of its work they have.
static inline double workload_active_sms(const Workload *workload) {
  return (double)workload->blocks / (double)workload->blocks_per_sm;
}

// How many of the traces stand for the busiest SM's blocks.
static inline size_t workload_own_traces(const Workload *workload) {
  return workload->blocks_per_sm < workload->trace_count ? workload->blocks_per_sm
                                                         : workload->trace_count;
}

// Takes those evenly from all over the sample, as an SM's blocks are. The first stays.
void workload_spread_own_traces(Workload *workload);

// Of a block on the busiest SM: more than the launch's mean, if blocks differ.
double workload_busiest_mean_instructions(const Workload *workload);
