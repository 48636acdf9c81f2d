#include "common/emulator/device/history.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "common/emulator/device/call.h"

typedef struct {
  const Touch *earlier, *later; // NULL if there is none
  bool is_harmless;             // both wrote the same values
} Overlap;

const char *touch_verb(TouchKind kind) {
  return kind == TOUCH_READ ? "reads" : kind == TOUCH_WRITE ? "writes" : "updates";
}

static int compare_touches(const void *left, const void *right) {
  const Touch *a = left, *b = right;
  if (a->kind != b->kind) return a->kind < b->kind ? -1 : 1;
  return (a->address > b->address) - (a->address < b->address);
}

static void sort_footprint(Work *work) {
  const Footprint *footprint = &work->footprint;
  if (footprint->count) qsort(footprint->touches, footprint->count, sizeof(Touch), compare_touches);
  for (size_t i = 0; i < footprint->count; i++) work->kind_starts[footprint->touches[i].kind + 1]++;
  for (int kind = 0; kind < TOUCH_KIND_COUNT; kind++)
    work->kind_starts[kind + 1] += work->kind_starts[kind];
}

static void keep_written_values(const Regions *regions, Work *work) {
  if (!work->has_written || work->footprint.count == 0) return;
  work->written = allocate(work->footprint.count, sizeof *work->written);
  uint64_t room = MAX_KEPT_WRITE_BYTES;
  for (size_t i = work->kind_starts[TOUCH_WRITE]; i < work->kind_starts[TOUCH_WRITE + 1]; i++) {
    const Touch *touch = &work->footprint.touches[i];
    const MemoryRegion *region = regions_find(regions, touch->address);
    if (touch->bytes > room || !region ||
        !allocation_holds(region->allocation, touch->address, touch->bytes))
      continue;
    const uint8_t *bytes =
        region->allocation->bytes + (touch->address - region->allocation->address);
    work->written[i] = memcpy(allocate(touch->bytes, 1), bytes, touch->bytes);
    room -= touch->bytes;
  }
}

static uint64_t first_shared_byte(const Touch *a, const Touch *b) {
  return a->address > b->address ? a->address : b->address;
}

static uint64_t end_of(const Touch *touch) { return touch->address + touch->bytes; }

static bool wrote_alike(const Work *earlier, size_t i, const Work *later, size_t j) {
  if (!earlier->written || !earlier->written[i] || !later->written || !later->written[j])
    return false;
  const Touch *a = &earlier->footprint.touches[i], *b = &later->footprint.touches[j];
  uint64_t start = first_shared_byte(a, b), end = end_of(a) < end_of(b) ? end_of(a) : end_of(b);
  return memcmp(earlier->written[i] + (start - a->address),
                later->written[j] + (start - b->address), end - start) == 0;
}

// Prefers one that is not harmless.
static Overlap find_overlap(const Work *earlier, TouchKind earlier_kind, const Work *later,
                            TouchKind later_kind) {
  size_t i = earlier->kind_starts[earlier_kind], j = later->kind_starts[later_kind];
  Overlap found = {0};
  while (i < earlier->kind_starts[earlier_kind + 1] && j < later->kind_starts[later_kind + 1]) {
    const Touch *a = &earlier->footprint.touches[i], *b = &later->footprint.touches[j];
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

static Overlap find_conflict(const Work *earlier, const Work *later) {
  bool may_signal = earlier->has_fence || later->has_fence;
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

static void report_race(const ApiCall *call, const Work *earlier, const Work *later,
                        Overlap overlap) {
  uint64_t address = first_shared_byte(overlap.earlier, overlap.later);
  char *element = regions_describe_address(&call->machine->regions, address);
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
  regions_add_notes(&call->machine->regions, address, &finding);
  finding_set_remedy(&finding,
                     "Work in different streams runs in any order. Put both in one stream, or "
                     "record an event after the first (cudaEventRecord) and make the second one's "
                     "stream wait for it (cudaStreamWaitEvent).");
  call_report(call, finding);
}

static void forget(History *history, Work *work) {
  history->worth_timing_count -= work->is_worth_timing;
  for (size_t i = 0; work->written && i < work->footprint.count; i++) free(work->written[i]);
  free(work->written);
  free(work->footprint.touches);
  free(work);
}

void history_add(const ApiCall *call, Handle *stream, Work work, Engine engine, double seconds) {
  Machine *machine = call->machine;
  History *history = &machine->history;
  Moment start = timeline_next_moment(&machine->timeline, stream);
  work.stamp = timeline_add_work(&machine->timeline, stream, engine, seconds);
  if (machine->setup.skip_checks) {
    free(work.footprint.touches);
    return;
  }
  work.site = call_site(call);
  sort_footprint(&work);
  if (machine->timeline.stream_count) keep_written_values(&machine->regions, &work);
  for (size_t i = 0; i < history->count; i++) {
    if (comes_before(history->unfinished[i]->stamp, &start)) continue;
    Overlap overlap = find_conflict(history->unfinished[i], &work);
    if (overlap.later) report_race(call, history->unfinished[i], &work, overlap);
  }
  guards_add(&machine->guards, &machine->regions, &work);

  if (history->count == MAX_UNFINISHED_WORK) {
    forget(history, history->unfinished[0]);
    memmove(history->unfinished, history->unfinished + 1, --history->count * sizeof(Work *));
  }
  Work *kept = history->unfinished[history->count++] = allocate(1, sizeof *kept);
  *kept = work;
  history->worth_timing_count += work.is_worth_timing;
}

void history_retire(History *history, const Moment *host) {
  size_t kept = 0;
  for (size_t i = 0; i < history->count; i++) {
    if (comes_before(history->unfinished[i]->stamp, host))
      forget(history, history->unfinished[i]);
    else
      history->unfinished[kept++] = history->unfinished[i];
  }
  history->count = kept;
}

void history_free(History *history) {
  while (history->count) forget(history, history->unfinished[--history->count]);
}

// With `end` NULL, any unfinished work counts.
static const Work *last_timed_work(const History *history, const Moment *end) {
  for (size_t i = history->count; i-- > 0;) {
    const Work *work = history->unfinished[i];
    if (work->is_worth_timing && (!end || comes_before(work->stamp, end))) return work;
  }
  return NULL;
}

static void warn_of_timing(const ApiCall *call, const Work *work, const char *deed,
                           const char *remedy) {
  if (!work) return;
  Finding finding = finding_make(FINDING_TIMING, place_on_host(call_site(call)),
                                 "%s while %s may still be running", deed, work->name);
  finding_add_note(&finding, place_on_host(work->site), "%s is started here", work->name);
  finding_set_remedy(&finding, "%s", remedy);
  call_report(call, finding);
}

void history_check_event_time(const ApiCall *call, const Moment *end) {
  warn_of_timing(call, last_timed_work(&call->machine->history, end),
                 "the elapsed time is asked for",
                 "On a real GPU this call then fails with cudaErrorNotReady and gives no time. "
                 "Call cudaEventSynchronize on the end event first.");
}

CudaStatus history_check_host_clock(const ApiCall *call) {
  warn_of_timing(call, last_timed_work(&call->machine->history, NULL), "the clock is read",
                 "The host goes on as soon as work is queued, so on a real GPU this times only the "
                 "queueing. Call cudaDeviceSynchronize before reading the clock.");
  return STATUS_SUCCESS;
}
