#include "common/emulator/observers/timing/path.h"

#include <stdlib.h>

#include "common/base/memory.h"

typedef struct PathLoop {
  double credit, bytes;
  uint64_t iterations_left;
} PathLoop;

void path_start(Path *path, const CompiledKernel *compiled, const float *block_runs,
                const float *loop_runs) {
  if (!path->loops) {
    path->loops = allocate(compiled->loop_count, sizeof *path->loops);
    path->block_credits = allocate(compiled->block_count, sizeof *path->block_credits);
  }
  path->compiled = compiled;
  path->block_runs = block_runs;
  path->loop_runs = loop_runs;
  path->block = path->loop = 0;
  for (size_t i = 0; i < compiled->loop_count; i++)
    path->loops[i] = (PathLoop){FIRST_CREDIT, .iterations_left = 1};
  for (size_t i = 0; i < compiled->block_count; i++) {
    path->block_credits[i] = FIRST_CREDIT;
    for (uint32_t loop = compiled->blocks[i].loop; block_runs[i] > 0;
         loop = compiled->loops[loop].parent) {
      double share = block_runs[i] < loop_runs[loop] ? block_runs[i] / loop_runs[loop] : 1;
      path->loops[loop].bytes += share * compiled->blocks[i].count * SASS_INSTRUCTION_BYTES;
      if (loop == 0) break;
    }
  }
}

void path_free(Path *path) {
  free(path->loops);
  free(path->block_credits);
}

double path_loop_bytes(const Path *path) { return path->loops[path->loop].bytes; }

static void enter_loop(Path *path, uint32_t index) {
  const SassLoop *loop = &path->compiled->loops[index];
  PathLoop *state = &path->loops[index];
  state->iterations_left =
      take_turns(&state->credit, (double)path->loop_runs[index] / path->loop_runs[loop->parent]);
  if (state->iterations_left)
    path->loop = index;
  else
    path->block = loop->last + 1;
}

const SassBlock *path_next(Path *path) {
  for (;;) {
    const SassLoop *loop = &path->compiled->loops[path->loop];
    if (path->block > loop->last) {
      if (path->loop == 0) return NULL;
      if (--path->loops[path->loop].iterations_left)
        path->block = loop->first;
      else
        path->loop = loop->parent;
      continue;
    }
    uint32_t index = path->block;
    const SassBlock *block = &path->compiled->blocks[index];
    if (block->loop != path->loop) {
      enter_loop(path, block->loop);
      continue;
    }
    path->block++;
    if (take_turns(&path->block_credits[index],
                   (double)path->block_runs[index] / path->loop_runs[path->loop]))
      return block;
  }
}
