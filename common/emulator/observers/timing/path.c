#include "common/emulator/observers/timing/path.h"

#include <stdlib.h>

#include "common/base/memory.h"

typedef struct PathLoop {
  double credit;
  uint64_t iterations_left;
} PathLoop;

void path_start(Path *path, const CompiledKernel *compiled, const float *block_runs,
                const float *loop_runs) {
  if (!path->loops) {
    path->loops = allocate(compiled->loop_count, sizeof *path->loops);
    path->block_credits = allocate(compiled->block_count, sizeof *path->block_credits);
  }
  *path = (Path){compiled, block_runs, loop_runs, 0, 0, path->loops, path->block_credits};
  for (size_t i = 0; i < compiled->loop_count; i++) path->loops[i] = (PathLoop){FIRST_CREDIT, 1};
  for (size_t i = 0; i < compiled->block_count; i++) path->block_credits[i] = FIRST_CREDIT;
}

void path_free(Path *path) {
  free(path->loops);
  free(path->block_credits);
}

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
