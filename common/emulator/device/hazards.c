#include "common/emulator/device/hazards.h"

#include <stdlib.h>

#include "common/base/memory.h"

typedef struct WorkInFlight {
  DeviceWork work; // its footprint is sorted by kind, then address
  size_t kind_starts[TOUCH_KIND_COUNT + 1];
  uint8_t **written; // by touch: a copy of what it wrote, if that was little enough to keep
} WorkInFlight;

typedef struct {
  const Touch *earlier, *later; // NULL if there is none
  bool is_harmless;             // both wrote the same values
} Overlap;

static int compare_touches(const void *left, const void *right) {
  const Touch *a = left, *b = right;
  if (a->kind != b->kind) return a->kind < b->kind ? -1 : 1;
  return (a->address > b->address) - (a->address < b->address);
}

static void sort_footprint(WorkInFlight *flight) {
  const Footprint *footprint = &flight->work.footprint;
  if (footprint->count) qsort(footprint->touches, footprint->count, sizeof(Touch), compare_touches);
  for (size_t i = 0; i < footprint->count; i++)
    flight->kind_starts[footprint->touches[i].kind + 1]++;
  for (int kind = 0; kind < TOUCH_KIND_COUNT; kind++)
    flight->kind_starts[kind + 1] += flight->kind_starts[kind];
}

static void keep_written_values(const Regions *regions, WorkInFlight *flight) {
  if (!flight->work.has_written || flight->work.footprint.count == 0) return;
  flight->written = allocate(flight->work.footprint.count, sizeof *flight->written);
  uint64_t room = MAX_KEPT_WRITE_BYTES;
  for (size_t i = flight->kind_starts[TOUCH_WRITE]; i < flight->kind_starts[TOUCH_WRITE + 1]; i++) {
    const Touch *touch = &flight->work.footprint.touches[i];
    const MemoryRegion *region = regions_find(regions, touch->address);
    if (touch->bytes > room || !region ||
        !allocation_holds(region->allocation, touch->address, touch->bytes))
      continue;
    const uint8_t *bytes =
        region->allocation->bytes + (touch->address - region->allocation->address);
    flight->written[i] = memcpy(allocate(touch->bytes, 1), bytes, touch->bytes);
    room -= touch->bytes;
  }
}

static uint64_t first_shared_byte(const Touch *a, const Touch *b) {
  return a->address > b->address ? a->address : b->address;
}

static uint64_t end_of(const Touch *touch) { return touch->address + touch->bytes; }

static bool wrote_alike(const WorkInFlight *earlier, size_t i, const WorkInFlight *later,
                        size_t j) {
  if (!earlier->written || !earlier->written[i] || !later->written || !later->written[j])
    return false;
  const Touch *a = &earlier->work.footprint.touches[i], *b = &later->work.footprint.touches[j];
  uint64_t start = first_shared_byte(a, b), end = end_of(a) < end_of(b) ? end_of(a) : end_of(b);
  return memcmp(earlier->written[i] + (start - a->address),
                later->written[j] + (start - b->address), end - start) == 0;
}

// Prefers one that is not harmless.
static Overlap find_overlap(const WorkInFlight *earlier, TouchKind earlier_kind,
                            const WorkInFlight *later, TouchKind later_kind) {
  size_t i = earlier->kind_starts[earlier_kind], j = later->kind_starts[later_kind];
  Overlap found = {0};
  while (i < earlier->kind_starts[earlier_kind + 1] && j < later->kind_starts[later_kind + 1]) {
    const Touch *a = &earlier->work.footprint.touches[i], *b = &later->work.footprint.touches[j];
    if (a->address < end_of(b) && b->address < end_of(a)) {
      found = (Overlap){a, b, wrote_alike(earlier, i, later, j)};
      if (!found.is_harmless) break;
    }
    if (end_of(a) <= end_of(b))
      i++;
    else
      j++;
  }
  return found;
}

static Overlap find_conflict(const WorkInFlight *earlier, const WorkInFlight *later) {
  bool may_signal = earlier->work.has_fence || later->work.has_fence;
  if (may_signal && find_overlap(earlier, TOUCH_ATOMIC, later, TOUCH_ATOMIC).later)
    return (Overlap){0};
  Overlap harmless = {0};
  for (TouchKind first = 0; first < TOUCH_KIND_COUNT; first++) {
    for (TouchKind second = 0; second < TOUCH_KIND_COUNT; second++) {
      if (first == second && first != TOUCH_WRITE) continue;
      Overlap overlap = find_overlap(earlier, first, later, second);
      if (overlap.is_harmless)
        harmless = overlap;
      else if (overlap.later)
        return overlap;
    }
  }
  return harmless;
}

static Finding describe_race(const Regions *regions, const DeviceWork *first,
                             const WorkOrigin *later, Overlap overlap) {
  const WorkOrigin *earlier = &first->origin;
  uint64_t address = first_shared_byte(overlap.earlier, overlap.later);
  char *element = regions_describe_address(regions, address);
  Finding finding = finding_make(
      FINDING_RACE, place_on_host(later->site),
      "%s %s %s, which %s at " OTHER_PLACE " %s in another stream, and nothing makes one wait for "
      "the other%s",
      later->name, touch_verb(overlap.later->kind), element, earlier->name,
      touch_verb(overlap.earlier->kind), overlap.is_harmless ? " (both write the same value)" : "");
  free(element);
  finding.is_warning = overlap.is_harmless;
  finding_set_other(&finding, place_on_host(earlier->site));
  finding_add_note(&finding, finding.other, "%s is started here", earlier->name);
  finding_add_note(&finding, overlap.earlier->place, "%s %s it here", earlier->name,
                   touch_verb(overlap.earlier->kind));
  finding_add_note(&finding, overlap.later->place, "%s %s it here", later->name,
                   touch_verb(overlap.later->kind));
  regions_add_notes(regions, address, &finding);
  finding_set_remedy(
      &finding, "%s",
      first->returned_early
          ? "A large cudaMemcpy from pageable memory returns before all of it has arrived, and a "
            "non-blocking stream does not wait for it. Copy with cudaMemcpyAsync in that stream, "
            "or "
            "call cudaDeviceSynchronize in between."
          : "Work in different streams runs in any order. Put both in one stream, or "
            "record an event after the first (cudaEventRecord) and make the second one's "
            "stream wait for it (cudaStreamWaitEvent).");
  return finding;
}

static void forget(Hazards *hazards, WorkInFlight *flight) {
  hazards->worth_timing_count -= flight->work.is_worth_timing;
  for (size_t i = 0; flight->written && i < flight->work.footprint.count; i++)
    free(flight->written[i]);
  free(flight->written);
  free(flight->work.footprint.touches);
  free(flight);
}

void hazards_add(Hazards *hazards, const Regions *regions, const DeviceWork *work,
                 const StreamClock *start, bool keeps_values, Findings *findings) {
  WorkInFlight *later = allocate(1, sizeof *later);
  later->work = *work;
  sort_footprint(later);
  if (keeps_values) keep_written_values(regions, later);
  for (size_t i = 0; i < hazards->count; i++) {
    const WorkInFlight *earlier = hazards->in_flight[i];
    if (comes_before(earlier->work.origin.id, start)) continue;
    Overlap overlap = find_conflict(earlier, later);
    if (overlap.later)
      findings_add(findings, describe_race(regions, &earlier->work, &work->origin, overlap));
  }
  if (hazards->count == MAX_WORK_IN_FLIGHT) {
    forget(hazards, hazards->in_flight[0]);
    memmove(hazards->in_flight, hazards->in_flight + 1, --hazards->count * sizeof(WorkInFlight *));
  }
  hazards->in_flight[hazards->count++] = later;
  hazards->worth_timing_count += work->is_worth_timing;
}

void hazards_retire(Hazards *hazards, const StreamClock *host) {
  size_t kept = 0;
  for (size_t i = 0; i < hazards->count; i++) {
    if (comes_before(hazards->in_flight[i]->work.origin.id, host))
      forget(hazards, hazards->in_flight[i]);
    else
      hazards->in_flight[kept++] = hazards->in_flight[i];
  }
  hazards->count = kept;
}

void hazards_free(Hazards *hazards) {
  while (hazards->count) forget(hazards, hazards->in_flight[--hazards->count]);
}

const WorkOrigin *hazards_last_timed(const Hazards *hazards, const StreamClock *end) {
  for (size_t i = hazards->count; i-- > 0;) {
    const DeviceWork *work = &hazards->in_flight[i]->work;
    if (work->is_worth_timing && (!end || comes_before(work->origin.id, end))) return &work->origin;
  }
  return NULL;
}
