// A kernel's SASS as basic blocks and loops, with each instruction tied to the PTX that it came of.
#pragma once

#include "common/emulator/ir/kernel.h"
#include "common/emulator/observers/timing/sass.h"

// What ptxas made of a PTX instruction that accesses memory, or matches values across a warp.
typedef struct {
  uint32_t site;
  uint8_t bytes;      // for each lane: ptxas joins neighbouring accesses into a wider one
  bool merges_lanes;  // those that want one word are served together, as all but most atomics are
  bool is_aggregated; // an atomic that one lane does for the whole warp
  bool retries;       // an atomic that is a loop around a compare-and-swap
  bool takes_lock;    // a compare-and-swap, in a kernel that also exchanges
  bool is_local;      // to a thread's own array, at an index that only running can tell
  bool is_float_atomic, bypasses_l1;
} CompiledAccess;

// Evidence of how often a block runs: it has `copies` of one part of a PTX instruction.
typedef struct {
  uint32_t site;
  uint32_t part; // numbers the pairs of a site and a mnemonic; NO_INDEX if copies tell nothing
  uint32_t copies;
  uint32_t weight;
} Witness;

typedef struct {
  uint32_t first, count; // instructions
  uint32_t loop;         // the innermost that it is in
  bool never_runs;
  Witness *witnesses;
  size_t witness_count;
} SassBlock;

// A range of blocks. Loop 0 is the whole kernel, and a function that is not inlined is a loop too.
typedef struct {
  uint32_t first, last, parent;
  bool is_function;
} SassLoop;

typedef struct {
  const Kernel *kernel;
  SassCode code;
  uint32_t *site_of;   // by instruction, or NO_INDEX
  uint32_t *access_of; // by site: its place in `accesses`, or NO_INDEX
  CompiledAccess *accesses;
  size_t access_count;
  SassBlock *blocks;
  size_t block_count;
  SassLoop *loops; // outer ones first
  size_t loop_count;
  size_t part_count;
  uint32_t spill_bytes;
  bool is_data_dependent; // something that it loads can steer a branch or form an address
} CompiledKernel;

// One that only prepares an address makes none, and nor does a spill.
static inline bool makes_access(const SassInstruction *instruction, const Site *site) {
  bool accesses = site->kind == SITE_LOAD || site->kind == SITE_STORE || site->kind == SITE_ATOMIC;
  switch (instruction->kind) {
  case SASS_MATCH: return site->kind == SITE_WARP_DATA;
  case SASS_CONSTANT: return accesses && site->space == SPACE_CONSTANT;
  case SASS_LOCAL_LOAD:
  case SASS_LOCAL_STORE:
    return accesses && site->space == SPACE_LOCAL && instruction->operand == NO_INDEX;
  default: return accesses && sass_is_access(instruction->kind);
  }
}

// The access that an instruction makes, or NO_INDEX.
static inline uint32_t compiled_access_at(const CompiledKernel *compiled, size_t index) {
  uint32_t site = compiled->site_of[index];
  return site != NO_INDEX &&
                 makes_access(&compiled->code.instructions[index], &compiled->kernel->sites[site])
             ? compiled->access_of[site]
             : NO_INDEX;
}
