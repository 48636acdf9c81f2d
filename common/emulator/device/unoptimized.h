// The optimizer keeps a small array in registers, and drops an access beyond its end without a
// word. So one block of each kernel is first tried in an unoptimized build, and then undone.
#pragma once

#include "common/emulator/device/regions.h"
#include "common/emulator/ir/module.h"

// Start from zeros.
typedef struct {
  const char *ptx; // one module after another, each ended by a zero byte
  size_t bytes;
  Module **modules; // loaded when first needed; NULL for one that cannot be
  size_t count;
} UnoptimizedCode;

// Adds the overruns of local and shared arrays in the launch's first block. `optimized` is the
// module of its kernel.
void unoptimized_try(UnoptimizedCode *code, Regions *regions, Module *optimized, const Launch *real,
                     Findings *overruns);
void unoptimized_free(UnoptimizedCode *code);
