#include "common/emulator/observers/counters/counters.h"

enum { SAMPLE_ALIGNMENT = 128 };

static void sample_if_worse(AccessSample *kept, const Request *request, uint64_t start, Cost cost) {
  if (kept->lanes && cost.cost - cost.ideal <= (int)(kept->cost - kept->ideal) &&
      cost.cost <= kept->cost)
    return;
  const Access *access = request->access;
  AccessSample sample = {.lanes = access->actor.lanes,
                         .width = access->size,
                         .cost = cost.cost,
                         .ideal = cost.ideal,
                         .is_store = request->site->kind != SITE_LOAD};
  for (uint32_t lane = 0; lane < WARP_LANES; lane++)
    sample.offsets[lane] = start % SAMPLE_ALIGNMENT + access->deltas[lane];
  counters_keep_worse_sample(kept, &sample);
}

static void tally_global(Watch *watch, const Request *request, LineCounters *line, uint64_t bytes) {
  uint64_t start = request->buffer->base + request->access->start;
  SiteKind kind = request->site->kind;
  Cost cost = layout_sectors(request->layout, start);
  line->counts[COUNTER_GLOBAL_REQUESTS] += !request->access->continues;
  line->counts[COUNTER_GLOBAL_SECTORS] += cost.cost;
  line->counts[COUNTER_IDEAL_SECTORS] += cost.ideal;
  line->counts[COUNTER_GLOBAL_BYTES] += bytes;
  if (kind == SITE_LOAD) line->counts[COUNTER_GLOBAL_LOAD_SECTORS] += cost.cost;
  if (kind == SITE_STORE) line->counts[COUNTER_GLOBAL_STORE_SECTORS] += cost.cost;
  if (kind != SITE_STORE) watch->checks->traffic.read += bytes;
  if (kind != SITE_LOAD) watch->checks->traffic.written += bytes;
  if (kind != SITE_LOAD && buffer_is_host_visible(request->buffer))
    watch->checks->traffic.written_for_host += bytes;
  sample_if_worse(&line->global, request, start, cost);
}

static void tally_shared(const Request *request, LineCounters *line, uint64_t bytes) {
  Cost cost = layout_wavefronts(request->layout, request->access->start, request->site->kind,
                                request->analysis->merges_lanes);
  line->counts[COUNTER_SHARED_REQUESTS] += !request->access->continues;
  line->counts[COUNTER_SHARED_WAVEFRONTS] += cost.cost;
  line->counts[COUNTER_BANK_CONFLICTS] += cost.cost - cost.ideal;
  line->counts[COUNTER_SHARED_BYTES] += bytes;
  sample_if_worse(&line->shared, request, request->access->start, cost);
}

void tally_request(Watch *watch, const Request *request) {
  LineCounters *line = &watch->lines[request->analysis->line];
  const AccessLayout *layout = request->layout;
  uint64_t bytes = (uint64_t)layout->lane_count * layout->size;
  if (request->buffer)
    tally_global(watch, request, line, bytes);
  else
    tally_shared(request, line, bytes);
  if (request->site->kind != SITE_ATOMIC) return;
  line->counts[request->buffer ? COUNTER_GLOBAL_ATOMICS : COUNTER_SHARED_ATOMICS] +=
      layout->lane_count;
  line->counts[COUNTER_ATOMIC_COLLISIONS] += layout->lane_count - layout->distinct_count;
}

void tally_instructions(Watch *watch, const SiteCount *counts) {
  for (size_t i = 0; i < watch->launch->kernel->site_count; i++) {
    uint64_t *line = watch->lines[watch->analysis->sites[i].line].counts;
    line[COUNTER_INSTRUCTIONS] += counts[i].executions;
    line[COUNTER_ACTIVE_LANES] += counts[i].lanes;
    if (watch->sites[i].kind != SITE_ATOMIC)
      line[COUNTER_FLOPS] += counts[i].lanes * watch->sites[i].flops;
    if (watch->sites[i].kind == SITE_BARRIER) line[COUNTER_BARRIERS] += counts[i].executions;
  }
}

void tally_deliver(Watch *watch) {
  KernelCounters *kernel = counters_kernel(watch->checks->counters, watch->analysis->name);
  kernel->launches++;
  kernel->threads += dim3_volume(watch->launch->grid) * dim3_volume(watch->launch->block);
  for (size_t i = 0; i < watch->analysis->line_count; i++) {
    if (!watch->lines[i].counts[COUNTER_INSTRUCTIONS]) continue;
    Place place = watch->analysis->lines[i];
    counters_add_to_line(counters_line(kernel, place.file, place.line), &watch->lines[i]);
  }
}
