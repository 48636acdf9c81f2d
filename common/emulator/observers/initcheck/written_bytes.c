#include "common/emulator/observers/initcheck/written_bytes.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "common/emulator/observers/shared/bitmap.h"

WrittenBytes *written_create(const Allocation *allocation) {
  bool is_blank = allocation->kind == ALLOCATION_DEVICE || allocation->kind == ALLOCATION_HEAP;
  WrittenBytes *written = allocate(1, sizeof *written);
  *written = (WrittenBytes){.allocation = allocation,
                            .initialized = sparse_allocate(bitmap_bytes(allocation->size)),
                            .from_kernel = sparse_allocate(bitmap_bytes(allocation->size)),
                            .is_all_initialized = !is_blank,
                            .is_blank = is_blank};
  return written;
}

void written_free(WrittenBytes *written) {
  if (!written) return;
  sparse_free(written->initialized, bitmap_bytes(written->allocation->size));
  sparse_free(written->from_kernel, bitmap_bytes(written->allocation->size));
  free(written);
}

static void mark_initialized(WrittenBytes *written, uint64_t offset, uint64_t bytes) {
  if (bytes == written->allocation->size) written->is_all_initialized = true;
  if (!written->is_all_initialized) bitmap_set(written->initialized, offset, bytes);
  written->is_blank = false;
}

void written_by_host(WrittenBytes *written, uint64_t offset, uint64_t bytes) {
  mark_initialized(written, offset, bytes);
  bitmap_clear(written->from_kernel, offset, bytes);
}

// Brings the bitmap up to date, before some of its bits are cleared.
static void spell_out(WrittenBytes *written) {
  if (written->is_all_initialized) bitmap_set(written->initialized, 0, written->allocation->size);
  written->is_all_initialized = false;
}

void written_forget(WrittenBytes *written, uint64_t offset, uint64_t bytes) {
  bitmap_clear(written->from_kernel, offset, bytes);
  if (allocation_is_host_visible(written->allocation)) return;
  spell_out(written);
  bitmap_clear(written->initialized, offset, bytes);
  if (bytes == written->allocation->size) written->is_blank = true;
}

void written_copy(WrittenBytes *to, uint64_t to_offset, const WrittenBytes *from,
                  uint64_t from_offset, uint64_t bytes) {
  bitmap_copy(to->from_kernel, to_offset, from->from_kernel, from_offset, bytes);
  if (allocation_is_host_visible(to->allocation)) return;
  if (from->is_all_initialized) {
    mark_initialized(to, to_offset, bytes);
    return;
  }
  spell_out(to);
  bitmap_copy(to->initialized, to_offset, from->initialized, from_offset, bytes);
  to->is_blank = from->is_blank && (to->is_blank || bytes == to->allocation->size);
}

Provenance written_provenance(const WrittenBytes *written, uint64_t offset, uint64_t bytes) {
  uint64_t from_kernels = bitmap_count(written->from_kernel, offset, bytes);
  uint64_t in_all =
      written->is_all_initialized ? bytes : bitmap_count(written->initialized, offset, bytes);
  return (Provenance){from_kernels, in_all - from_kernels};
}
