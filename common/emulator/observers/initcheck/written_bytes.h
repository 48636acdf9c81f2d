// Which bytes of an allocation have been written, and which of those by a kernel.
#pragma once

#include "common/emulator/ir/allocation.h"
#include "common/emulator/observers/shared/report.h"

typedef struct {
  const Allocation *allocation;
  uint64_t *initialized, *from_kernel;
  bool is_all_initialized; // if so, the bitmap need not be consulted
  bool is_blank;           // no byte has ever been written
} WrittenBytes;

// Variables start initialized. So do pinned and managed memory, which the host writes unseen.
WrittenBytes *written_create(const Allocation *allocation);
void written_free(WrittenBytes *written);

// Ranges are offsets within the allocation.
void written_by_host(WrittenBytes *written, uint64_t offset, uint64_t bytes);
void written_forget(WrittenBytes *written, uint64_t offset, uint64_t bytes);
void written_copy(WrittenBytes *to, uint64_t to_offset, const WrittenBytes *from,
                  uint64_t from_offset, uint64_t bytes);
Provenance written_provenance(const WrittenBytes *written, uint64_t offset, uint64_t bytes);
