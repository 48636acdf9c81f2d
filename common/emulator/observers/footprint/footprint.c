#include "common/emulator/observers/footprint/footprint.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "common/emulator/observers/shared/bitmap.h"

void footprint_record(Watch *watch, const Request *request) {
  Buffer *buffer = request->buffer;
  if (!buffer->is_in_footprint) *APPEND(watch->touched, watch->touched_count) = buffer;
  buffer->is_in_footprint = true;

  bool is_plain = request->analysis->strength == STRENGTH_PLAIN && !request->analysis->is_a_guess;
  TouchKind kind = request->site->kind == SITE_LOAD ? TOUCH_READ : TOUCH_WRITE;
  Touched *touched = &buffer->touched[is_plain ? kind : TOUCH_ATOMIC];
  uint64_t start = request->access->start, end = start + request->access->span;
  if (!touched->bits) touched->bits = sparse_allocate(bitmap_bytes(buffer->size));
  if (touched->high == 0) *touched = (Touched){touched->bits, start, end, request->site->index};
  if (start < touched->low) touched->low = start;
  if (end > touched->high) touched->high = end;
  const AccessLayout *layout = request->layout;
  for (const Run *run = layout->runs; run < layout->runs + layout->run_count; run++)
    bitmap_set(touched->bits, start + run->delta, run->bytes);
}

// Lists at most `limit` ranges, so that one scattered buffer cannot crowd out the others.
static void list_ranges(const Watch *watch, Buffer *buffer, TouchKind kind, size_t limit,
                        Footprint *footprint) {
  Touched *touched = &buffer->touched[kind];
  if (touched->high == 0) return;
  Place place = watch_place(watch, &watch->sites[touched->site]);
  for (uint64_t at = touched->low; at < touched->high && limit; limit--) {
    if (footprint->count == MAX_FOOTPRINT_TOUCHES) break;
    uint64_t end = bitmap_find(touched->bits, at, touched->high, false);
    *APPEND(footprint->touches, footprint->count) =
        (Touch){buffer->base + at, end - at, kind, place};
    at = bitmap_find(touched->bits, end, touched->high, true);
  }
  bitmap_clear(touched->bits, touched->low, touched->high - touched->low);
  touched->low = touched->high = 0;
}

Footprint footprint_collect(Watch *watch) {
  Footprint footprint = {0};
  for (size_t i = 0; i < watch->touched_count; i++) {
    size_t share = MAX_FOOTPRINT_TOUCHES / TOUCH_KIND_COUNT / watch->touched_count + 1;
    for (TouchKind kind = 0; kind < TOUCH_KIND_COUNT; kind++)
      list_ranges(watch, watch->touched[i], kind, share, &footprint);
    watch->touched[i]->is_in_footprint = false;
  }
  free(watch->touched);
  return footprint;
}
