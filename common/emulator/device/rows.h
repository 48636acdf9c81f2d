// The memory on one side of a copy or memset: checking it, and noting what is touched.
#pragma once

#include "common/emulator/device/api_call.h"

typedef struct {
  const char *role;
  uint64_t address, pitch;
  const MemoryRegion *region; // NULL for pageable memory
} Rows;

Rows rows_of_source(const Regions *regions, const CopyArguments *copy);
Rows rows_of_destination(const Regions *regions, const CopyArguments *copy);

// These two need a region.
uint8_t *rows_bytes(Rows rows);
bool rows_fit(Rows rows, const CopyArguments *copy);

// Checks them against the request's copy, and reports a mistake.
CudaStatus rows_check(const ApiCall *call, Rows rows, bool must_be_cudas);

// For a command whose turn has come: reports memory that was freed while it was queued.
bool rows_still_exist(Driver *driver, const StreamCommand *command, Rows rows);

// Rows with no gaps between them are handled as one.
CopyArguments rows_simplified(CopyArguments copy, bool has_source);

void rows_add_touches(Footprint *footprint, Rows rows, const CopyArguments *copy, TouchKind kind);
