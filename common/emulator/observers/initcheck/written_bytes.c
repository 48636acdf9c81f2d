#include "common/emulator/observers/initcheck/written_bytes.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/emulator/observers/shared/bitmap.h"

void buffer_drop_shadow(Buffer *buffer) {
  sparse_free(buffer->shadow, shadow_bytes(buffer->size));
  buffer->shadow = NULL;
}

void buffer_mark_freed(Buffer *buffer) {
  if (buffer->is_freed) return;
  size_t bytes = bitmap_bytes(buffer->size);
  sparse_free(buffer->initialized, bytes);
  sparse_free(buffer->from_kernel, bytes);
  for (TouchKind kind = 0; kind < TOUCH_KIND_COUNT; kind++)
    sparse_free(buffer->touched[kind].bits, bytes);
  memset(buffer->touched, 0, sizeof buffer->touched);
  buffer->initialized = buffer->from_kernel = NULL;
  buffer_drop_shadow(buffer);
  buffer->is_freed = true;
}

static void destroy_buffer(Buffer *buffer) {
  buffer_mark_freed(buffer);
  free(buffer->name);
  free(buffer->element_type);
  free(buffer);
}

// How many buffers start at or below `address`.
static size_t count_up_to(const Buffers *buffers, uint64_t address) {
  size_t low = 0, high = buffers->count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (buffers->items[middle]->base <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static bool holds(const Buffer *buffer, uint64_t address) {
  return address == buffer->base || address - buffer->base < buffer->size;
}

Buffer *buffers_find(const Buffers *buffers, uint64_t address) {
  size_t below = count_up_to(buffers, address);
  return below && holds(buffers->items[below - 1], address) ? buffers->items[below - 1] : NULL;
}

Buffer *buffers_add(Buffers *buffers, uint64_t base, uint64_t size, BufferKind kind) {
  Buffer *buffer = allocate(1, sizeof *buffer);
  *buffer = (Buffer){.base = base, .size = size, .kind = kind};
  buffer->initialized = sparse_allocate(bitmap_bytes(size));
  buffer->from_kernel = sparse_allocate(bitmap_bytes(size));
  buffer->is_blank = kind == BUFFER_DEVICE;
  buffer->is_all_initialized = kind != BUFFER_DEVICE;

  if (buffers->count == buffers->capacity) {
    buffers->capacity = 2 * buffers->capacity + 1;
    buffers->items = reallocate(buffers->items, buffers->capacity, sizeof *buffers->items);
  }
  // Only registered host memory comes back at an address that was used before.
  Buffer **items = buffers->items;
  size_t first = count_up_to(buffers, base), end = first;
  if (first && holds(items[first - 1], base)) destroy_buffer(items[--first]);
  while (end < buffers->count && holds(buffer, items[end]->base)) destroy_buffer(items[end++]);
  memmove(items + first + 1, items + end, (buffers->count - end) * sizeof *items);
  buffers->count = first + 1 + buffers->count - end;
  return items[first] = buffer;
}

void buffers_free(Buffers *buffers) {
  for (size_t i = 0; i < buffers->count; i++) destroy_buffer(buffers->items[i]);
  free(buffers->items);
  *buffers = (Buffers){0};
}

static void mark_initialized(Buffer *buffer, uint64_t offset, uint64_t bytes) {
  if (bytes == buffer->size) buffer->is_all_initialized = true;
  if (!buffer->is_all_initialized) bitmap_set(buffer->initialized, offset, bytes);
  buffer->is_blank = false;
}

void buffer_host_wrote(Buffer *buffer, uint64_t offset, uint64_t bytes) {
  mark_initialized(buffer, offset, bytes);
  bitmap_clear(buffer->from_kernel, offset, bytes);
}

// Brings the bitmap up to date, before some of its bits are cleared.
static void spell_out(Buffer *buffer) {
  if (buffer->is_all_initialized) bitmap_set(buffer->initialized, 0, buffer->size);
  buffer->is_all_initialized = false;
}

void buffer_forget(Buffer *buffer, uint64_t offset, uint64_t bytes) {
  bitmap_clear(buffer->from_kernel, offset, bytes);
  if (buffer_is_host_visible(buffer)) return;
  spell_out(buffer);
  bitmap_clear(buffer->initialized, offset, bytes);
  if (bytes == buffer->size) buffer->is_blank = true;
}

void buffer_copy(Buffer *to, uint64_t to_offset, const Buffer *from, uint64_t from_offset,
                 uint64_t bytes) {
  bitmap_copy(to->from_kernel, to_offset, from->from_kernel, from_offset, bytes);
  if (buffer_is_host_visible(to)) return;
  if (from->is_all_initialized) {
    mark_initialized(to, to_offset, bytes);
    return;
  }
  spell_out(to);
  bitmap_copy(to->initialized, to_offset, from->initialized, from_offset, bytes);
  to->is_blank = from->is_blank && (to->is_blank || bytes == to->size);
}

Provenance buffer_provenance(const Buffer *buffer, uint64_t offset, uint64_t bytes) {
  uint64_t from_kernels = bitmap_count(buffer->from_kernel, offset, bytes);
  uint64_t written =
      buffer->is_all_initialized ? bytes : bitmap_count(buffer->initialized, offset, bytes);
  return (Provenance){from_kernels, written - from_kernels};
}
