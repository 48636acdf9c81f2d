// Runs a launch, and hands each thing that it does to the checks concerned.
#include "common/emulator/observers/watch.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/emulator/exec/run.h"
#include "common/emulator/observers/counters/counters.h"
#include "common/emulator/observers/footprint/footprint.h"
#include "common/emulator/observers/initcheck/state.h"
#include "common/emulator/observers/memcheck/memcheck.h"
#include "common/emulator/observers/racecheck/accesses.h"
#include "common/emulator/observers/racecheck/verdict.h"
#include "common/emulator/observers/shared/causes.h"
#include "common/emulator/observers/synccheck/synccheck.h"

static void *on_block_begin(void *context, uint32_t worker, uint64_t index) {
  (void)worker;
  Watch *watch = context;
  WatchedBlock *block = watch->idle;
  if (block) {
    watch->idle = block->next_idle;
  } else {
    block = allocate(1, sizeof *block);
    races_create_block(watch, block);
  }
  order_begin_block(watch->clock, &block->order, index);
  races_reset_shared(watch, block);
  junk_begin_block(watch, block);
  block->grid_arrivals = 0;
  return watch->running = block;
}

static void on_block_end(void *context, void *ended) {
  Watch *watch = context;
  WatchedBlock *block = ended;
  order_end_block(watch->clock, &block->order);
  block->next_idle = watch->idle;
  watch->idle = block;
  watch->running = NULL;
}

// Every event starts here: it may be the first of another block's turn.
static Watch *enter(void *context, WatchedBlock *block) {
  Watch *watch = context;
  if (watch->running != block) clock_begin_turn(watch->clock, &block->order);
  watch->running = block;
  watch->events++;
  return watch;
}

static void on_warp_begin(void *context, const Actor *actor) { junk_begin_warp(context, actor); }

// Memory from a kernel's own malloc is first heard of here.
static Buffer *buffer_of(const Watch *watch, const Allocation *allocation) {
  Buffers *buffers = &watch->checks->buffers;
  Buffer *buffer = buffers_find(buffers, allocation->address);
  if (buffer && buffer->base == allocation->address && buffer->size == allocation->size &&
      (!buffer->is_freed || allocation->freed))
    return buffer;
  BufferKind kind = allocation->kind == ALLOCATION_HEAP ? BUFFER_DEVICE : BUFFER_VARIABLE;
  return buffers_add(buffers, allocation->address, allocation->size, kind);
}

static void on_access(void *context, const Access *access) {
  Watch *watch = enter(context, access->actor.block);
  const Site *site = access->actor.site;
  SiteState *state = watch->site_states[site->index];
  if (!state) state = watch->site_states[site->index] = allocate(1, sizeof *state);
  layout_update(&state->layout, access);
  Request request = {access,         site, &watch->analysis->sites[site->index],
                     watch->running, NULL, &state->layout};
  if (access->space == SPACE_GLOBAL) {
    if (state->allocation != access->allocation)
      state->buffer = buffer_of(watch, access->allocation);
    state->allocation = access->allocation;
    request.buffer = state->buffer;
    if (watch->wants_footprint) footprint_record(watch, &request);
  }
  tally_request(watch, &request);
  races_check(watch, &request);
  junk_check_access(watch, &request);
}

static void on_stray(void *context, const InvalidAccess *invalid) {
  Watch *watch = enter(context, invalid->actor.block);
  strays_report(watch, invalid, invalid->allocation ? buffer_of(watch, invalid->allocation) : NULL);
}

static void on_fence(void *context, const Actor *actor) {
  Watch *watch = enter(context, actor->block);
  order_fence(watch->clock, &watch->running->order, actor->warp, actor->lanes,
              actor->site->scope == SCOPE_BLOCK ? REACH_BLOCK : REACH_DEVICE);
}

static void on_copy_step(void *context, const Actor *actor, CopyStep step, uint64_t groups_left) {
  junk_copy_step(enter(context, actor->block), actor, step, groups_left);
}

static void on_warp_sync(void *context, const WarpSync *sync) {
  const Actor *actor = &sync->actor;
  Watch *watch = enter(context, actor->block);
  barriers_warp_sync(watch, sync);
  if (sync->unnamed || sync->missing) return;
  for (LaneMask rest = sync->bad_sources; rest; rest &= rest - 1) {
    Origin origin = {.site = actor->site->index,
                     .thread = (uint16_t)actor_thread(actor, lowest_lane(rest)),
                     .missing = ALL_BYTES_MISSING,
                     .is_suspect = true};
    junk_arrives(watch, actor, 0, lowest_lane(rest), origin);
  }
}

static void on_barrier_arrive(void *context, const Actor *actor, uint32_t barrier, bool waits) {
  barriers_arrive(enter(context, actor->block), actor, barrier, waits);
}

static void on_barrier_open(void *context, void *block, uint32_t barrier, uint32_t warps,
                            bool whole_block) {
  Watch *watch = enter(context, block);
  if (barriers_open(watch, block, barrier, warps, whole_block)) races_reset_shared(watch, block);
}

static void on_step(void *context, const InstructionStep *step) {
  junk_step(enter(context, step->actor.block), step);
}

static void on_fault(void *context, const Fault *fault) { strays_report_fault(context, fault); }
static void on_counts(void *context, const SiteCount *counts) {
  tally_instructions(context, counts);
}

static const KernelAnalysis *analysis_of(Checks *checks, const Kernel *kernel) {
  for (size_t i = 0; i < checks->kernel_count; i++)
    if (checks->kernels[i]->kernel == kernel) return checks->kernels[i];
  KernelAnalysis *analysis = analyze_kernel(kernel);
  *APPEND(checks->kernels, checks->kernel_count) = analysis;
  return analysis;
}

// No epoch matters after its launch, so time can start again long before it runs out.
static void rewind_time(Checks *checks) {
  if (checks->clock.now < UINT32_MAX / 2) return;
  for (size_t i = 0; i < checks->buffers.count; i++) buffer_drop_shadow(checks->buffers.items[i]);
  checks->clock.now = 0;
}

static Watch begin_watch(Checks *checks, const Launch *launch, uint32_t host_site) {
  const Kernel *kernel = launch->kernel;
  rewind_time(checks);
  clock_begin_launch(&checks->clock);
  Watch watch = {.checks = checks,
                 .clock = &checks->clock,
                 .launch = launch,
                 .sites = kernel->sites,
                 .analysis = analysis_of(checks, kernel),
                 .host_site = host_site,
                 .shared_bytes = kernel->dynamic_shared_offset + launch->dynamic_shared_bytes};
  watch.site_states = allocate(kernel->site_count, sizeof *watch.site_states);
  watch.lines = allocate(watch.analysis->line_count, sizeof *watch.lines);
  return watch;
}

static void end_watch(Watch *watch) {
  if (watch->races_overflowed) race_report_overflow(watch);
  causes_deliver(watch);
  tally_deliver(watch);
  while (watch->idle) {
    WatchedBlock *block = watch->idle;
    watch->idle = block->next_idle;
    order_free_block(&block->order);
    races_free_block(block);
    junk_free_block(watch, block);
    free(block);
  }
  for (size_t i = 0; i < watch->launch->kernel->site_count; i++) free(watch->site_states[i]);
  free(watch->site_states);
  free(watch->lines);
  pool_empty(&watch->checks->pool);
  clock_end_launch(watch->clock);
}

void checks_run_launch(Checks *checks, const Launch *launch, uint32_t host_site,
                       LaunchResult *result, Footprint *footprint) {
  Watch watch = begin_watch(checks, launch, host_site);
  watch.wants_footprint = footprint;
  Observer observer = {.context = &watch,
                       .block_begin = on_block_begin,
                       .block_end = on_block_end,
                       .warp_begin = on_warp_begin,
                       .access = on_access,
                       .invalid_access = on_stray,
                       .fence = on_fence,
                       .copy_step = on_copy_step,
                       .warp_sync = on_warp_sync,
                       .barrier_arrive = on_barrier_arrive,
                       .barrier_open = on_barrier_open,
                       .step = on_step,
                       .fault = on_fault,
                       .counts = on_counts};
  Launch watched = *launch;
  watched.observer = &observer;
  watched.max_workers = 1; // so that the findings cannot depend on the number of cores
  *result = launch_run(&watched);
  if (footprint) *footprint = footprint_collect(&watch);
  end_watch(&watch);
}
