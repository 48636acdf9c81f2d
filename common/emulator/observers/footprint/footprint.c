#include "common/emulator/observers/footprint/footprint.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "common/emulator/observers/shared/bitmap.h"

// The bytes of an allocation that were touched in one way.
typedef struct {
  uint64_t *bits; // NULL if there are none
  uint64_t low, high;
  const Site *first_site;
  EventOrder first;
} TouchedBytes;

typedef struct {
  const Allocation *allocation;
  EventOrder first;
  TouchedBytes kinds[TOUCH_KIND_COUNT];
} TouchedAllocation;

// The launch has one of these for the union, and each worker one for its share. They are used
// again, since a table costs as much to make as there are allocations.
typedef struct TouchSet {
  AllocationTable by_allocation;
  TouchedAllocation **items;
  size_t count;
  const KernelAnalysis *analysis;
  struct TouchSet *whole; // a worker's only
  const EventOrder *now;  // likewise
  struct TouchSet **spares, *next_spare;
} TouchSet;

static TouchSet *take_set(TouchSet **spares, const KernelAnalysis *analysis) {
  TouchSet *set = *spares ? *spares : allocate(1, sizeof *set);
  *spares = set->next_spare;
  set->spares = spares;
  set->analysis = analysis;
  return set;
}

static void give_back(TouchSet *set) {
  for (size_t i = 0; i < set->count; i++) {
    TouchedAllocation *touched = set->items[i];
    for (TouchKind kind = 0; kind < TOUCH_KIND_COUNT; kind++)
      sparse_free(touched->kinds[kind].bits, bitmap_bytes(touched->allocation->size));
    allocation_table_set(&set->by_allocation, touched->allocation, NULL);
    free(touched);
  }
  set->count = 0;
  set->next_spare = *set->spares;
  *set->spares = set;
}

static TouchedAllocation *find_or_add(TouchSet *set, const Allocation *allocation, EventOrder now) {
  TouchedAllocation *touched = allocation_table_get(&set->by_allocation, allocation);
  if (touched) return touched;
  touched = *APPEND(set->items, set->count) = allocate(1, sizeof *touched);
  touched->allocation = allocation;
  touched->first = now;
  return allocation_table_set(&set->by_allocation, allocation, touched);
}

static void widen(TouchedBytes *bytes, uint64_t low, uint64_t high) {
  if (low < bytes->low) bytes->low = low;
  if (high > bytes->high) bytes->high = high;
}

static void on_access(void *state, const Access *access) {
  TouchSet *set = state;
  const Allocation *allocation = access->allocation;
  if (!allocation) return;
  const Site *site = access->actor.site;
  const SiteAnalysis *about = analysis_of(set->analysis, site);
  TouchKind kind = site->kind == SITE_LOAD ? TOUCH_READ : TOUCH_WRITE;
  if (about->strength != STRENGTH_PLAIN || about->is_a_guess || allocation->allows_races)
    kind = TOUCH_ATOMIC;
  TouchedBytes *bytes = &find_or_add(set, allocation, *set->now)->kinds[kind];
  if (!bytes->bits)
    *bytes = (TouchedBytes){sparse_allocate(bitmap_bytes(allocation->size)), UINT64_MAX, 0, site,
                            *set->now};
  widen(bytes, access->start, access->start + access->span);
  const AccessLayout *layout = access->layout;
  for (const Run *run = layout->runs; run < layout->runs + layout->run_count; run++)
    bitmap_set(bytes->bits, access->start + run->delta, run->bytes);
}

// Leaves in `from` only something to free.
static void unite(TouchedBytes *to, TouchedBytes *from) {
  if (from->bits && (!to->bits || event_precedes(from->first, to->first))) {
    TouchedBytes earlier = *from;
    *from = *to;
    *to = earlier;
  }
  if (!from->bits) return;
  widen(to, from->low, from->high);
  for (uint64_t word = from->low / BITMAP_WORD_BITS; word <= from->high / BITMAP_WORD_BITS; word++)
    if (from->bits[word]) to->bits[word] |= from->bits[word];
}

static void *begin_worker(void *state, const EventOrder *now) {
  TouchSet *whole = state, *set = take_set(whole->spares, whole->analysis);
  set->whole = whole;
  set->now = now;
  return set;
}

static void end_worker(void *state) {
  TouchSet *set = state;
  for (size_t i = 0; i < set->count; i++) {
    TouchedAllocation *from = set->items[i],
                      *to = find_or_add(set->whole, from->allocation, from->first);
    if (event_precedes(from->first, to->first)) to->first = from->first;
    for (TouchKind kind = 0; kind < TOUCH_KIND_COUNT; kind++)
      unite(&to->kinds[kind], &from->kinds[kind]);
  }
  give_back(set);
}

// Lists at most `limit` ranges, so that one scattered buffer cannot crowd out the others.
static void list_ranges(const TouchSet *set, const TouchedAllocation *touched, TouchKind kind,
                        size_t limit, Footprint *footprint) {
  const TouchedBytes *bytes = &touched->kinds[kind];
  for (uint64_t at = bytes->low; at < bytes->high && limit; limit--) {
    if (footprint->count == MAX_FOOTPRINT_TOUCHES) break;
    uint64_t end = bitmap_find(bytes->bits, at, bytes->high, false);
    *APPEND(footprint->touches, footprint->count) =
        (Touch){touched->allocation->address + at, end - at, kind,
                site_place(set->analysis, bytes->first_site)};
    at = bitmap_find(bytes->bits, end, bytes->high, true);
  }
}

static int by_first_touch(const void *left, const void *right) {
  EventOrder a = (*(TouchedAllocation *const *)left)->first,
             b = (*(TouchedAllocation *const *)right)->first;
  return event_precedes(b, a) - event_precedes(a, b);
}

static void *begin_launch(void *spares, const LaunchContext *context) {
  return context->wants_footprint ? take_set(spares, context->analysis) : NULL;
}

static void end_launch(void *state, LaunchReport *report) {
  TouchSet *whole = state;
  if (whole->count) qsort(whole->items, whole->count, sizeof *whole->items, by_first_touch);
  for (size_t i = 0; i < whole->count; i++) {
    size_t share = MAX_FOOTPRINT_TOUCHES / TOUCH_KIND_COUNT / whole->count + 1;
    for (TouchKind kind = 0; kind < TOUCH_KIND_COUNT; kind++)
      list_ranges(whole, whole->items[i], kind, share, &report->footprint);
  }
  give_back(whole);
}

// The device's state is the list of spare sets.
static void *create(const ObserverSetup *setup) {
  (void)setup;
  return allocate(1, sizeof(TouchSet *));
}

static void destroy(void *state) {
  TouchSet **spares = state;
  while (*spares) {
    TouchSet *set = *spares;
    *spares = set->next_spare;
    free(set->by_allocation.items);
    free(set->items);
    free(set);
  }
  free(spares);
}

const Observer footprint_observer = {
    .is_check = true,
    .create = create,
    .destroy = destroy,
    .launch_begin = begin_launch,
    .launch_end = end_launch,
    .kernel = {.worker_begin = begin_worker, .worker_end = end_worker, .access = on_access},
};
