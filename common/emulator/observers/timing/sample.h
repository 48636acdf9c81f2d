// Which of a launch's blocks are traced, and, where time is short, which run at all.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// In PTX warp instructions: for running launches whole, for the sample of one that is not, and for
// one block. They are counts and not seconds, so that every machine comes to the same estimate.
enum { WHOLE_LAUNCH_BUDGET = 1 << 25, SAMPLE_BUDGET = 1 << 22, SAMPLED_BLOCK_LIMIT = 1 << 25 };

typedef struct {
  uint64_t block_count;
  uint64_t *indices; // rising; the first is 0
  size_t count;

  bool has_left_out; // some block, so the rest need not run either
  uint64_t spent_before_leaving_out;
} BlockSample;

// One block from each of `count` equal stretches of the grid, or with `is_prefix` the first ones.
BlockSample sample_choose(uint64_t block_count, size_t count, bool is_prefix);
void sample_free(BlockSample *sample);

// The place of the first sampled block that is not below `index`; `count` if there is none.
size_t sample_rank(const BlockSample *sample, uint64_t index);

// The next block to run, or block_count. All run while the whole launch promises to fit `budget`;
// after that only sampled ones, and of those as many as SAMPLE_BUDGET allows.
uint64_t sample_next_block(BlockSample *sample, uint64_t candidate, uint64_t spent,
                           uint64_t budget);
