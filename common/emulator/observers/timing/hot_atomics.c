#include "common/emulator/observers/timing/hot_atomics.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/memory.h"

// One block's atomics on one slice or sector.
typedef struct {
  uint64_t place;
  uint32_t trace, order;
  double cycles;
} AtomicLoad;

typedef struct {
  AtomicLoad *items;
  size_t count;
  double lines; // of all requests, also those that were not kept
} AtomicLoads;

static void add_load(AtomicLoads *loads, uint64_t place, size_t trace, double cycles) {
  AtomicLoad load = {place, (uint32_t)trace, (uint32_t)loads->count, cycles};
  *APPEND(loads->items, loads->count) = load;
}

static int by_place(const void *left, const void *right) {
  const AtomicLoad *a = left, *b = right;
  if (a->place != b->place) return a->place < b->place ? -1 : 1;
  return a->order < b->order ? -1 : a->order > b->order;
}

// The blocks outside the sample are taken to use a place as those in it do.
static double heaviest(AtomicLoads *loads, const Workload *workload) {
  double most = 0;
  if (loads->count) qsort(loads->items, loads->count, sizeof *loads->items, by_place);
  for (size_t first = 0, end = 0; first < loads->count; first = end) {
    double cycles = 0, largest = 0, own = 0;
    for (; end < loads->count && loads->items[end].place == loads->items[first].place; end++) {
      if (end > first && loads->items[end].trace != loads->items[end - 1].trace) own = 0;
      cycles += loads->items[end].cycles;
      largest = fmax(largest, own += loads->items[end].cycles);
    }
    // The block that uses it most may be the only one of its kind.
    double others =
        workload->trace_count > 1 ? (cycles - largest) / (double)(workload->trace_count - 1) : 0;
    most = fmax(most, largest + others * (double)(workload->blocks - 1));
  }
  free(loads->items);
  return most;
}

static void add_list(AtomicLoads *slices, AtomicLoads *sectors, const Workload *workload, size_t t,
                     const RequestList *list, const CompiledAccess *access) {
  enum { OFFSET_BITS = 40 };
  const TimingConstants *timing = &workload->card->timing;
  const BlockTrace *trace = workload->traces[t];
  for (uint32_t at = list->first; at; at = trace->requests[at].next) {
    for (uint32_t i = 0; i < trace->requests[at].line_count; i++) {
      const LineRequest *line = &trace->lines[trace->requests[at].first_line + i];
      uint64_t array = (uint64_t)trace->arrays[line->array].allocation << OFFSET_BITS;
      uint64_t offset = (uint64_t)line->line * LINE_BYTES;
      double weight = (double)list->count / list->kept, rounds = line->lanes_on_a_word;
      slices->lines += weight;
      // The sector with that word takes so many rounds, and the others at least one.
      add_load(slices, array | (uint64_t)((double)offset / timing->l2_slice_bytes), t,
               weight * (rounds + sector_count(line->sectors) - 1) * timing->atomic_interval);
      if (!access->is_float_atomic && !access->takes_lock) continue;
      double cycles =
          access->takes_lock ? timing->lock_interval : rounds * timing->float_atomic_interval;
      EACH_BIT (sector, (LaneMask)line->sectors)
        add_load(sectors, array | offset | sector, t, weight * cycles);
    }
  }
}

double hot_atomic_interval(const Workload *workload) {
  const CompiledKernel *compiled = workload->compiled;
  AtomicLoads slices = {0}, sectors = {0};
  for (size_t t = 0; t < workload->trace_count; t++)
    for (uint32_t a = 0; a < compiled->access_count; a++) {
      if (compiled->kernel->sites[compiled->accesses[a].site].kind != SITE_ATOMIC) continue;
      for (uint32_t warp = 0; warp < workload->traces[t]->warp_count; warp++)
        add_list(&slices, &sectors, workload, t, trace_list(workload->traces[t], warp, a),
                 &compiled->accesses[a]);
    }
  double lines = slices.lines * (double)workload->blocks_per_sm / (double)workload->trace_count;
  return fmax(heaviest(&slices, workload), heaviest(&sectors, workload)) / fmax(lines, 1);
}
