// Starts blocks as places come free, and has each scheduler issue from the warp that is ready
// first.
#include "common/emulator/observers/timing/sm.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/emulator/observers/timing/issue.h"

typedef struct {
  Sm sm;
  SmBlock *places;
  uint32_t place_count, warps_per_block;
  uint64_t blocks, started;
  double *start_times; // by block
  SmRun result;
} Playback;

// Units behind a queue take an instruction before they are free, while the queue has room.
static double queue_cycles(const Sm *sm, Unit unit) {
  return unit >= UNIT_SPECIAL ? sm->timing->shared_latency : 0;
}

static double issue_time(const SmWarp *warp, const double *free_at) {
  return warp->ready > free_at[warp->unit] ? warp->ready : free_at[warp->unit];
}

// Among warps that are ready, it stays with the one that issued last, and else takes the one that
// has waited longest.
static void choose(Sm *sm, uint32_t number) {
  WarpScheduler *scheduler = &sm->schedulers[number];
  double free_at[UNIT_BLOCK_START], earliest = sm->units[number][UNIT_ISSUE].free_at;
  for (Unit unit = 0; unit < UNIT_BLOCK_START; unit++) {
    double at =
        sm->units[unit < UNIT_LOAD_STORE ? number : 0][unit].free_at - queue_cycles(sm, unit);
    free_at[unit] = at > earliest ? at : earliest;
  }
  SmWarp *chosen = scheduler->last;
  double best = chosen ? issue_time(chosen, free_at) : INFINITY;
  for (size_t i = 0, count = best > earliest ? scheduler->warp_count : 0; i < count; i++) {
    SmWarp *warp = scheduler->warps[i];
    double at = issue_time(warp, free_at);
    if (at > best || (at == best && (!chosen || warp->ready >= chosen->ready))) continue;
    chosen = warp;
    best = at;
  }
  scheduler->chosen = chosen;
  scheduler->chosen_at = best;
}

static void choose_all(Sm *sm) {
  for (uint32_t i = 0; i < WARP_SCHEDULERS; i++) choose(sm, i);
}

static double fetch_interval(const TimingConstants *timing, double loop_bytes) {
  if (loop_bytes <= 1024 * timing->inner_code_kilobytes) return 0;
  return loop_bytes <= 1024 * timing->outer_code_kilobytes ? timing->outer_fetch_interval
                                                           : timing->l2_fetch_interval;
}

// Makes the warp's next instruction ready for issue from `earliest` on. False at its path's end.
static bool fetch(const Sm *sm, SmWarp *warp, double issued, double earliest) {
  if (warp->next == warp->end) {
    const SassBlock *block = path_next(&warp->path);
    if (!block) return false;
    const SassInstruction *first = &sm->workload->compiled->code.instructions[block->first];
    if (warp->end && first != warp->end)
      earliest = fmax(earliest, issued + sm->timing->branch_latency);
    warp->next = first;
    warp->end = first + block->count;
    warp->fetch_interval = fetch_interval(sm->timing, path_loop_bytes(&warp->path));
  }
  if (earliest < issued + warp->fetch_interval) earliest = issued + warp->fetch_interval;
  EACH_BIT (number, (LaneMask)warp->next->wait_mask) {
    double free_at = scoreboard_free_at(&warp->scoreboards[number], 0);
    if (earliest < free_at) earliest = free_at;
  }
  warp->ready = earliest;
  warp->unit = unit_for(warp->next->kind);
  return true;
}

static void start_warp(Sm *sm, SmWarp *warp, double now) {
  const CompiledKernel *compiled = sm->workload->compiled;
  const BlockTrace *trace = warp->block->trace;
  path_start(&warp->path, compiled, &trace->block_runs[warp->index * compiled->block_count],
             &trace->loop_runs[warp->index * compiled->loop_count]);
  for (size_t i = 0; i < compiled->access_count; i++)
    warp->cursors[i] = (RequestCursor){.credit = FIRST_CREDIT};
  memset(warp->scoreboards, 0, sizeof warp->scoreboards);
  warp->next = warp->end = NULL;
  warp->copies_done = warp->stores_done = 0;
  warp->block->live_warps += fetch(sm, warp, now, now);
}

static void start_block(Playback *playback, SmBlock *block, double free_at) {
  Sm *sm = &playback->sm;
  const Workload *workload = sm->workload;
  size_t own = workload_own_traces(workload);
  double load =
      workload_active_sms(workload) / workload->card->attributes[ATTRIBUTE_MultiProcessorCount];
  double interval = fmax(load * sm->timing->block_interval,
                         playback->warps_per_block * sm->timing->warp_interval);
  uint64_t number = playback->started++;
  double start = serve(&sm->units[0][UNIT_BLOCK_START], free_at, interval);
  *block = (SmBlock){.trace = workload->traces[number % own],
                     .array_of = sm->sharing->array_of[number % own],
                     .lap = number / own,
                     .warps = block->warps,
                     .start = start};
  playback->start_times[number] = start;
  for (uint32_t i = 0; i < playback->warps_per_block; i++)
    start_warp(sm, &block->warps[i], start + i * sm->timing->warp_interval);
}

static void end_warp(Playback *playback, SmWarp *warp, double now) {
  SmBlock *block = warp->block;
  double end = fmax(now, warp->stores_done);
  for (int i = 0; i < SCOREBOARDS; i++)
    end = fmax(end, scoreboard_free_at(&warp->scoreboards[i], 0));
  warp->ready = INFINITY;
  playback->result.warp_cycles += end - block->start;
  block->end = fmax(block->end, end);
  block->live_warps--;
}

static void advance(Playback *playback, SmWarp *warp, double issued, double earliest) {
  warp->next++;
  if (!fetch(&playback->sm, warp, issued, earliest)) end_warp(playback, warp, earliest);
}

// Returns whether warps of other schedulers have become ready.
static bool settle_block(Playback *playback, SmBlock *block, double now) {
  bool opens = block->waiting_warps && block->waiting_warps == block->live_warps;
  for (uint32_t i = 0; opens && i < playback->warps_per_block; i++) {
    if (!block->warps[i].is_at_barrier) continue;
    block->warps[i].is_at_barrier = false;
    block->waiting_warps--;
    advance(playback, &block->warps[i], now, fmax(now, block->barrier_opens));
  }
  if (block->live_warps) return opens;
  playback->result.cycles = fmax(playback->result.cycles, block->end);
  if (playback->started < playback->blocks)
    start_block(playback, block, block->end + playback->sm.timing->block_latency);
  return true;
}

// Schedulers that wait for the same unit get it in the order in which their warps became ready.
static bool goes_before(const WarpScheduler *a, const WarpScheduler *b) {
  if (a->chosen_at != b->chosen_at || a->chosen_at == INFINITY) return a->chosen_at < b->chosen_at;
  return a->chosen->ready < b->chosen->ready;
}

// Returns false when no warp is left.
static bool step(Playback *playback) {
  Sm *sm = &playback->sm;
  uint32_t number = 0;
  for (uint32_t i = 1; i < WARP_SCHEDULERS; i++)
    if (goes_before(&sm->schedulers[i], &sm->schedulers[number])) number = i;
  WarpScheduler *scheduler = &sm->schedulers[number];
  double now = scheduler->chosen_at;
  if (now == INFINITY) return false;
  SmWarp *warp = scheduler->chosen;
  // Another scheduler may have filled the queue since this one chose.
  if (unit_of(sm, warp, warp->unit)->free_at - queue_cycles(sm, warp->unit) <= now) {
    double resume = issue(sm, warp, now);
    scheduler->last = warp;
    playback->result.instructions++;
    playback->result.cycles = fmax(playback->result.cycles, now);
    if (warp->next->kind == SASS_BARRIER && !sass_has_modifier(warp->next, "ARV")) {
      warp->is_at_barrier = true;
      warp->ready = INFINITY;
      warp->block->waiting_warps++;
      warp->block->barrier_opens = fmax(warp->block->barrier_opens, resume);
    } else {
      advance(playback, warp, now, resume);
    }
    if (warp->ready == INFINITY && settle_block(playback, warp->block, now)) choose_all(sm);
  }
  choose(sm, number);
  return true;
}

static void make_places(Playback *playback) {
  size_t accesses = playback->sm.workload->compiled->access_count;
  playback->places = allocate(playback->place_count, sizeof *playback->places);
  for (uint32_t slot = 0; slot < playback->place_count * playback->warps_per_block; slot++) {
    SmBlock *block = &playback->places[slot / playback->warps_per_block];
    uint32_t index = slot % playback->warps_per_block;
    if (index == 0) block->warps = allocate(playback->warps_per_block, sizeof *block->warps);
    // The blocks' first warps, which often have the most to do, go to different schedulers.
    uint32_t turn =
        playback->warps_per_block % WARP_SCHEDULERS ? 0 : slot / playback->warps_per_block;
    block->warps[index] = (SmWarp){block,
                                   index,
                                   slot,
                                   (slot + turn) % WARP_SCHEDULERS,
                                   .ready = INFINITY,
                                   .cursors = allocate(accesses + 1, sizeof(RequestCursor))};
    WarpScheduler *scheduler = &playback->sm.schedulers[block->warps[index].scheduler];
    *APPEND(scheduler->warps, scheduler->warp_count) = &block->warps[index];
  }
}

static void playback_free(Playback *playback) {
  for (SmBlock *block = playback->places; block < playback->places + playback->place_count;
       block++) {
    for (uint32_t i = 0; i < playback->warps_per_block; i++) {
      path_free(&block->warps[i].path);
      free(block->warps[i].cursors);
    }
    free(block->warps);
  }
  for (int i = 0; i < WARP_SCHEDULERS; i++) free(playback->sm.schedulers[i].warps);
  memory_path_free(playback->sm.memory);
  free(playback->places);
  free(playback->start_times);
}

// From the second wave to the last, since the first starts on an empty SM.
static double steady_cycles_per_block(const Playback *playback) {
  uint64_t wave = playback->place_count;
  if (playback->started < 3 * wave) return 0;
  double cycles = 0;
  for (uint64_t i = 0; i < wave; i++)
    cycles += playback->start_times[playback->started - wave + i] - playback->start_times[wave + i];
  return cycles / (double)(wave * (playback->started - 2 * wave));
}

static void sum_up(Playback *playback, bool is_finished) {
  const Sm *sm = &playback->sm;
  SmRun *result = &playback->result;
  double instructions = 0;
  for (uint64_t i = 0; i < playback->blocks; i++)
    instructions += sm->workload->traces[i % workload_own_traces(sm->workload)]->sass_instructions;
  result->share_done = is_finished ? 1 : fmin(1, result->instructions / instructions);
  result->cycles_per_block = is_finished ? steady_cycles_per_block(playback) : 0;
  for (uint32_t i = 0; i < playback->place_count; i++)
    result->warp_cycles +=
        playback->places[i].live_warps * fmax(0, result->cycles - playback->places[i].start);
  for (int i = 0; i < WARP_SCHEDULERS; i++)
    for (Unit unit = 0; unit < UNIT_COUNT; unit++)
      result->busy[unit] = fmax(result->busy[unit], sm->units[i][unit].busy);
  result->busy[UNIT_TO_L2] = sm->memory->to_l2.busy;
  result->busy[UNIT_FROM_L2] = sm->memory->from_l2.busy;
  result->busy[UNIT_DRAM] = sm->memory->totals.dram_busy;
  result->busy[UNIT_HOT_SLICE] = sm->memory->hot_slice.busy;
  result->cycles = fmax(result->cycles, sm->memory->hot_slice.free_at);
  result->accesses = sm->accesses;
  result->memory = sm->memory->totals;
  for (Unit unit = UNIT_TO_L2; unit < UNIT_COUNT; unit++)
    result->cycles = fmax(result->cycles, result->busy[unit]);
}

SmRun sm_run(const Workload *workload, const Sharing *sharing, uint64_t blocks) {
  Playback playback = {.sm = {workload, sharing, &workload->card->timing,
                              .memory = memory_path_create(workload, sharing)},
                       .place_count =
                           blocks < workload->resident ? (uint32_t)blocks : workload->resident,
                       .warps_per_block = workload->traces[0]->warp_count,
                       .blocks = blocks,
                       .start_times = allocate(blocks, sizeof(double))};
  make_places(&playback);
  for (uint32_t i = 0; i < playback.place_count; i++)
    start_block(&playback, &playback.places[i], 0);
  choose_all(&playback.sm);
  bool is_running = true;
  while (is_running && playback.result.instructions < MOST_PLAYED_INSTRUCTIONS)
    is_running = step(&playback);
  sum_up(&playback, !is_running);
  playback_free(&playback);
  return playback.result;
}
