#include "common/emulator/observers/timing/sample.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "common/emulator/observers/timing/cache.h"

// The first few blocks say little about the rest, so this part of the budget is always risked.
enum { TRIAL_PART = 64 };

// Places within the stretches are scrambled, lest all fall in one column of the grid.
BlockSample sample_choose(uint64_t block_count, size_t count, bool is_prefix) {
  if (count > block_count) count = block_count;
  BlockSample sample = {block_count, allocate(count, sizeof(uint64_t)), .count = count};
  uint64_t stretch = block_count / count, rest = block_count % count;
  for (size_t i = 0; i < count; i++)
    sample.indices[i] =
        is_prefix ? i : i * stretch + i * rest / count + (scramble(i) >> 16) % stretch;
  return sample;
}

void sample_free(BlockSample *sample) { free(sample->indices); }

size_t sample_rank(const BlockSample *sample, uint64_t index) {
  size_t low = 0, high = sample->count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (sample->indices[middle] < index)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

uint64_t sample_next_block(BlockSample *sample, uint64_t candidate, uint64_t spent,
                           uint64_t budget) {
  if (candidate == 0 || candidate >= sample->block_count) return candidate;
  if (!sample->has_left_out) {
    double expected = (double)spent / (double)candidate * (double)sample->block_count;
    if (spent < budget / TRIAL_PART || expected <= (double)budget) return candidate;
    sample->has_left_out = true;
    sample->spent_before_leaving_out = candidate > 1 ? spent : 0;
  }
  size_t rank = sample_rank(sample, candidate);
  uint64_t affordable_rank =
      (spent - sample->spent_before_leaving_out) * sample->count / SAMPLE_BUDGET;
  if (rank < affordable_rank) rank = affordable_rank;
  return rank < sample->count ? sample->indices[rank] : sample->block_count;
}
