// What the checks know of each allocation, and the table that finds it by address.
#pragma once

#include "common/emulator/observers/observers.h"
#include "common/emulator/observers/racecheck/shadow.h"

// The bytes of a buffer that the running launch has touched in one way.
typedef struct {
  uint64_t *bits; // NULL until a footprint is first wanted
  uint64_t low, high;
  uint32_t site; // the first that touched any
} Touched;

typedef struct {
  uint64_t base, size;
  BufferKind kind;
  uint32_t allocated_at, freed_at; // host sites
  bool is_freed;                   // then it has no bitmaps and no shadow

  char *name, *element_type; // or NULL
  size_t element_bytes;      // or 0

  uint64_t *initialized;
  uint64_t *from_kernel;
  bool is_all_initialized; // if so, the bitmap need not be consulted
  bool is_blank;           // no byte has ever been written

  ShadowCell *shadow; // NULL until a kernel touches the buffer
  Touched touched[TOUCH_KIND_COUNT];
  bool is_in_footprint;
} Buffer;

// Start from `Buffers buffers = {0}`.
typedef struct {
  Buffer **items; // by address
  size_t count, capacity;
} Buffers;

// Takes the place of any earlier buffers in the same range.
Buffer *buffers_add(Buffers *buffers, uint64_t base, uint64_t size, BufferKind kind);

// The buffer, live or freed, that holds `address` or starts at it; or NULL.
Buffer *buffers_find(const Buffers *buffers, uint64_t address);
void buffers_free(Buffers *buffers);

void buffer_mark_freed(Buffer *buffer);
void buffer_drop_shadow(Buffer *buffer);

// The host can write it without the device knowing.
static inline bool buffer_is_host_visible(const Buffer *buffer) {
  return buffer->kind == BUFFER_PINNED || buffer->kind == BUFFER_MANAGED;
}

// Ranges are offsets within the buffer.
void buffer_host_wrote(Buffer *buffer, uint64_t offset, uint64_t bytes);
void buffer_forget(Buffer *buffer, uint64_t offset, uint64_t bytes);
void buffer_copy(Buffer *to, uint64_t to_offset, const Buffer *from, uint64_t from_offset,
                 uint64_t bytes);
Provenance buffer_provenance(const Buffer *buffer, uint64_t offset, uint64_t bytes);
