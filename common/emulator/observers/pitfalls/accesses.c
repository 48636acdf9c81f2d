// The pitfalls that show in what a kernel reads and writes.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/emulator/observers/pitfalls/state.h"
#include "common/emulator/ptx/demangle.h"

void pitfalls_forget_fill(PitfallDevice *device, const Allocation *allocation) {
  for (size_t i = device->fill_count; i-- > 0;)
    if (device->fills[i].allocation == allocation)
      device->fills[i] = device->fills[--device->fill_count];
}

// The first access tells what the array's elements are. An atomic has already changed its word.
static void check_fill(PitfallWorker *worker, const Access *access, SmallFill fill) {
  const Site *site = access->actor.site;
  pitfalls_forget_fill(worker->device, fill.allocation);
  if (site->element_bytes < WORD_BYTES || site->kind == SITE_STORE || site->is_widened) return;
  uint32_t word = fill.value * 0x01010101u;
  if (site->kind == SITE_LOAD && memcmp(access->memory, &word, sizeof word) != 0) return;
  Finding *finding =
      pitfall_add(worker, site, NULL,
                  "cudaMemset sets each byte to %u, so an int becomes %u and a float nearly 0",
                  fill.value, word);
  if (!finding) return;
  finding_add_note(finding, finding->place, "wider elements are read here");
  free(finding->place.file);
  finding->place = place_on_host(fill.host_site);
  finding_set_remedy(finding, "cudaMemset suits 0, and -1 for integers. Set any other value with a "
                              "kernel, or copy it from the host.");
}

// Small terms are lost all the time, so this waits until they add up to a part of the sum.
static void check_sum(PitfallWorker *worker, const Access *access) {
  const double lost_from_ratio = 0x1p24, noticeable_part = 1e-3;
  const Site *site = access->actor.site;
  double *lost = &worker->lost_sums[site->index];
  float sum = 0;
  EACH_BIT (lane, access->actor.lanes) {
    float term = ((const float *)access->values[0])[lane];
    memcpy(&sum, access->memory + access->deltas[lane], sizeof sum);
    if (fabsf(sum) < lost_from_ratio * fabsf(term)) return;
    *lost += fabsf(term);
  }
  if (!(*lost > noticeable_part * fabsf(sum))) return;
  *lost = -INFINITY;
  Finding *finding =
      pitfall_add(worker, site, &access->actor,
                  "the float sum has reached %.9g, and what is added here is now too "
                  "small to change it",
                  sum);
  if (finding)
    finding_set_remedy(finding,
                       "A float has 24 bits. Add up within each thread and block first, or "
                       "keep the total in a double or an integer.");
}

static void note_pitched_use(PitfallWorker *worker, const Access *access,
                             const AllocationHistory *history) {
  size_t i = 0;
  while (i < worker->pitched_count && worker->pitched[i].allocation != access->allocation) i++;
  if (i == worker->pitched_count)
    APPEND(worker->pitched, worker->pitched_count)->allocation = access->allocation;
  PitchedUse *use = &worker->pitched[i];
  if (use->end < access->start + access->span) use->end = access->start + access->span;
  EACH_BIT (lane, use->in_padding ? 0 : access->actor.lanes)
    if ((access->start + access->deltas[lane]) % history->pitch >= history->row_bytes)
      use->in_padding = access->actor.site;
}

// A kernel may well sweep whole rows, padding and all. This one stops where the array would end if
// it had none.
void pitfalls_judge_pitches(PitfallWorker *worker) {
  for (size_t i = 0; i < worker->pitched_count; i++) {
    const PitchedUse *use = &worker->pitched[i];
    const AllocationHistory *history = history_of(worker->causes.context, use->allocation);
    uint64_t rows = use->allocation->size / history->pitch;
    if (!use->in_padding || use->end > rows * history->row_bytes) continue;
    Finding *finding = pitfall_add(worker, use->in_padding, NULL,
                                   "this reaches the padding between two rows, which are %" PRIu64
                                   " bytes wide but have a pitch of %" PRIu64,
                                   history->row_bytes, history->pitch);
    if (!finding) continue;
    finding_add_note(finding, place_on_host(history->allocated_at), "the rows were allocated here");
    finding_set_remedy(finding, "Step from row to row by the pitch, not the width: row r starts at "
                                "`(float *)((char *)base + r * pitch)`.");
  }
}

static void report_alias(PitfallWorker *worker, const Actor *actor, const Site *earlier) {
  const LaunchContext *context = worker->causes.context;
  char *first = demangle(context->launch.kernel->dynamic_names[0], NAME_SHORT);
  char *second = demangle(context->launch.kernel->dynamic_names[1], NAME_SHORT);
  Finding *finding =
      pitfall_add(worker, actor->site, actor,
                  "the extern __shared__ arrays %s and %s start at the same address, "
                  "so this overwrites a value that has not been read",
                  first, second);
  free(first);
  free(second);
  if (!finding) return;
  finding_add_note(finding, site_place(context->analysis, earlier), "that value was written here");
  finding_set_remedy(finding, "A launch has one piece of dynamic shared memory. Declare one array, "
                              "and point the second past the first: `float *b = a + n;`.");
}

static void check_alias(PitfallWorker *worker, const Access *access) {
  const Site *site = access->actor.site;
  EACH_BIT (lane, access->actor.lanes) {
    const Site **writer =
        &worker->shared_writers[(access->start + access->deltas[lane]) / WORD_BYTES];
    if (site->kind == SITE_STORE && *writer && *writer != site && access->size >= WORD_BYTES)
      report_alias(worker, &access->actor, *writer);
    *writer = site->kind == SITE_STORE ? site : NULL;
  }
}

void pitfalls_watch_access(PitfallWorker *worker, const Access *access) {
  const LaunchContext *context = worker->causes.context;
  const Site *site = access->actor.site;
  // The result of an atomic may have taken the place of its operand.
  if (site->kind == SITE_ATOMIC && site->flops && ends_with(site->opcode, ".f32") &&
      !analysis_of(context->analysis, site)->is_used)
    check_sum(worker, access);
  if (!access->allocation) {
    if (worker->shared_writers && access->variable->is_dynamic) check_alias(worker, access);
    return;
  }
  for (size_t i = 0; i < worker->device->fill_count; i++)
    if (worker->device->fills[i].allocation == access->allocation)
      check_fill(worker, access, worker->device->fills[i]);
  const AllocationHistory *history = history_of(context, access->allocation);
  if (history->pitch) note_pitched_use(worker, access, history);
}
