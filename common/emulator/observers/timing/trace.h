// What one block did, as much as the model needs to play it back.
#pragma once

#include "common/emulator/exec/observer.h"
#include "common/emulator/observers/timing/compiled.h"

enum { LINE_BYTES = 128, LINE_SECTORS = LINE_BYTES / SECTOR_BYTES };

// A request's part in one cache line.
typedef struct {
  uint32_t line;                  // counted from the start of the array, or of the frame
  uint8_t array;                  // in BlockTrace.arrays
  uint8_t sectors, whole_sectors; // a bit for each that it touches, and for each that it covers
  uint8_t lanes_on_a_word;        // the most that want the same one
} LineRequest;

// One warp's execution of one memory instruction.
typedef struct {
  uint32_t next; // of the same warp and instruction, or 0
  uint32_t first_line;
  uint8_t line_count; // 0 unless it is for global or local memory
  uint8_t wavefronts, ideal_wavefronts;
  uint8_t ideal_sectors;
} WarpRequest;

// All of one warp's executions of one memory instruction. Only the first so many are kept.
typedef struct {
  uint32_t first, last; // in BlockTrace.requests, or 0
  uint32_t count, kept, kept_lines;
  float share; // of the times that its SASS is issued; a predicate turns off the others
} RequestList;

// An allocation, as far as the block touched it. Kernels free no memory but that of their own heap.
typedef struct {
  uint32_t allocation; // its index
  uint64_t size;
  uint64_t start, end; // offsets
  uint64_t bytes_written;
  bool is_on_host;
} ArrayUse;

enum { MAX_TRACED_ARRAYS = 255 }; // a block's further ones count as the last of these

typedef struct {
  const CompiledKernel *compiled;
  uint32_t warp_count, lines_per_list;
  uint64_t instructions, longest_warp; // in PTX instructions
  double sass_instructions;

  uint32_t *site_runs;                 // by warp, then site; only until the block has ended
  float *block_runs, *loop_runs;       // by warp, then SASS block or loop; only from then on
  struct AtomicContention *contention; // only until the block has ended, and NULL until needed
  RequestList *lists;                  // by warp, then CompiledKernel.accesses
  WarpRequest *requests;
  LineRequest *lines;
  ArrayUse *arrays;
  size_t request_count, line_count, array_count;
} BlockTrace;

// Each list keeps requests until they have `lines_per_list` lines together.
BlockTrace *trace_create(const CompiledKernel *compiled, uint32_t warp_count,
                         uint32_t lines_per_list);
void trace_add_run(BlockTrace *trace, const BasicBlockRun *run);
void trace_add_access(BlockTrace *trace, const Access *access);
void trace_add_sync(BlockTrace *trace, const WarpSync *sync);
void trace_finish(BlockTrace *trace);
void trace_free(BlockTrace *trace);

static inline const RequestList *trace_list(const BlockTrace *trace, uint32_t warp,
                                            uint32_t access) {
  return &trace->lists[warp * trace->compiled->access_count + access];
}

static inline uint32_t sector_count(uint32_t sectors) {
  return (uint32_t)__builtin_popcount(sectors);
}
