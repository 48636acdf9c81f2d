#include "common/emulator/observers/timing/control_flow.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

static bool ends_block(const SassInstruction *instruction) {
  return instruction->kind == SASS_BRANCH || instruction->kind == SASS_EXIT;
}

static const SassInstruction *last_of(const CompiledKernel *compiled, uint32_t block) {
  return &compiled->code
              .instructions[compiled->blocks[block].first + compiled->blocks[block].count - 1];
}

static bool falls_through(const CompiledKernel *compiled, uint32_t block) {
  return !ends_block(last_of(compiled, block)) || last_of(compiled, block)->is_predicated;
}

// Returns each instruction's block. The code ends in padding: a branch to itself, and NOPs.
static uint32_t *find_blocks(CompiledKernel *compiled) {
  const SassInstruction *code = compiled->code.instructions;
  uint32_t *block_of = allocate(compiled->code.count, sizeof *block_of);
  for (uint32_t i = 0; i < compiled->code.count; i++) {
    if (i == 0 || code[i].is_branch_target || code[i].starts_function || ends_block(&code[i - 1])) {
      bool is_reached = i == 0 || code[i].has_label || code[i - 1].is_predicated;
      *APPEND(compiled->blocks, compiled->block_count) = (SassBlock){i, .never_runs = !is_reached};
    }
    block_of[i] = (uint32_t)compiled->block_count - 1;
    compiled->blocks[block_of[i]].count++;
    compiled->blocks[block_of[i]].never_runs |= code[i].is_slow_path || code[i].target == i;
  }
  return block_of;
}

// The last block that `header` leads to and that branches back to it, or NO_INDEX. Rare code that
// ptxas has put out of line branches back too, but is reached from before the header.
static uint32_t find_latch(const CompiledKernel *compiled, const uint32_t *block_of,
                           uint32_t header, bool *is_reached) {
  uint32_t latch = NO_INDEX;
  memset(is_reached, 0, compiled->block_count + 1);
  is_reached[header] = true;
  for (uint32_t block = header; block < compiled->block_count; block++) {
    if (!is_reached[block] || compiled->blocks[block].never_runs) continue;
    uint32_t target = last_of(compiled, block)->target;
    is_reached[block + 1] |= falls_through(compiled, block);
    if (target != NO_INDEX) is_reached[block_of[target]] = true;
    if (target != NO_INDEX && block_of[target] == header) latch = block;
  }
  return latch;
}

static bool starts_function(const CompiledKernel *compiled, uint32_t block) {
  return compiled->code.instructions[compiled->blocks[block].first].starts_function;
}

static uint32_t end_of_function(const CompiledKernel *compiled, uint32_t block) {
  while (block + 1 < compiled->block_count && !starts_function(compiled, block + 1)) block++;
  return block;
}

// Loops that overlap are made to nest: the earlier one grows.
static uint32_t open_loop(CompiledKernel *compiled, SassLoop loop) {
  for (uint32_t outer = loop.parent; outer; outer = compiled->loops[outer].parent)
    if (compiled->loops[outer].last < loop.last) compiled->loops[outer].last = loop.last;
  *APPEND(compiled->loops, compiled->loop_count) = loop;
  return (uint32_t)compiled->loop_count - 1;
}

void find_control_flow(CompiledKernel *compiled) {
  uint32_t *block_of = find_blocks(compiled);
  bool *is_branched_back_to = allocate(compiled->block_count, sizeof(bool));
  bool *is_reached = allocate(compiled->block_count + 1, sizeof(bool));
  for (uint32_t i = 0; i < compiled->code.count; i++)
    if (compiled->code.instructions[i].target <= i)
      is_branched_back_to[block_of[compiled->code.instructions[i].target]] = true;

  uint32_t loop = open_loop(compiled, (SassLoop){.last = (uint32_t)compiled->block_count - 1});
  for (uint32_t block = 0; block < compiled->block_count; block++) {
    while (compiled->loops[loop].last < block) loop = compiled->loops[loop].parent;
    uint32_t latch =
        is_branched_back_to[block] ? find_latch(compiled, block_of, block, is_reached) : NO_INDEX;
    if (starts_function(compiled, block))
      loop = open_loop(compiled, (SassLoop){block, end_of_function(compiled, block), loop, true});
    else if (latch != NO_INDEX)
      loop = open_loop(compiled, (SassLoop){block, latch, loop, false});
    compiled->blocks[block].loop = loop;
  }
  free(is_reached);
  free(is_branched_back_to);
  free(block_of);
}
