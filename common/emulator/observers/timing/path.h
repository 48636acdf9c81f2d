// Makes up a way through the SASS on which each block runs as often as it did in a traced warp.
// Blocks come in the order of the code, and a block that runs in only some iterations of its loop
// is spread evenly over them.
#pragma once

#include "common/emulator/observers/timing/compiled.h"

typedef struct {
  const CompiledKernel *compiled;
  const float *block_runs, *loop_runs;
  uint32_t block, loop; // that are next
  struct PathLoop *loops;
  double *block_credits;
} Path;

// A path starts zeroed, and can be started again for the same kernel.
void path_start(Path *path, const CompiledKernel *compiled, const float *block_runs,
                const float *loop_runs);
void path_free(Path *path);

// The code that an iteration of the current loop runs through.
double path_loop_bytes(const Path *path);

// NULL at the end.
const SassBlock *path_next(Path *path);

// Adds a rate to a credit, and takes out the whole times that it has come to. Credits start at a
// half, so that counts are rounded to the nearest.
#define FIRST_CREDIT 0.5
static inline uint64_t take_turns(double *credit, double rate) {
  *credit += rate;
  uint64_t turns = (uint64_t)*credit;
  *credit -= (double)turns;
  return turns;
}
