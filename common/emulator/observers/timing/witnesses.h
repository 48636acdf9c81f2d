// Tells how often a warp ran each block of SASS from how often it ran each PTX instruction.
//
// ptxas unrolls loops, turns branches into predicates and moves instructions between blocks, so the
// two do not match one to one. Each PTX instruction that a block has a part of is a witness: it
// says that the block ran its own count of times, divided by the copies that the block has. The
// weighted median is believed. What a block accounts for is then used up, so that the remainder of
// an unrolled loop gets only what is left.
#pragma once

#include "common/emulator/observers/timing/compiled.h"

// Sets each block's witnesses.
void find_witnesses(CompiledKernel *compiled);

// `site_runs` is by site. Fills `block_runs` by block and `loop_runs`, the iterations, by loop.
void count_sass_runs(const CompiledKernel *compiled, const uint32_t *site_runs, float *block_runs,
                     float *loop_runs);
