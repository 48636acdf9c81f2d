#include "common/emulator/observers/timing/trace.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "common/emulator/observers/timing/witnesses.h"

BlockTrace *trace_create(const CompiledKernel *compiled, uint32_t warp_count,
                         uint32_t lines_per_list) {
  BlockTrace *trace = allocate(1, sizeof *trace);
  *trace = (BlockTrace){
      .compiled = compiled,
      .warp_count = warp_count,
      .lines_per_list = lines_per_list,
      .site_runs = allocate(warp_count * (compiled->kernel->site_count + 1), sizeof(uint32_t)),
      .lists = allocate(warp_count * compiled->access_count + 1, sizeof(RequestList))};
  (void)APPEND(trace->requests, trace->request_count); // index 0 stands for none
  return trace;
}

static uint32_t *site_runs_of(const BlockTrace *trace, uint32_t warp) {
  return &trace->site_runs[warp * (trace->compiled->kernel->site_count + 1)];
}

// Until trace_finish, each site holds only the difference from the one before it.
static void add_runs(BlockTrace *trace, uint32_t warp, uint32_t first_site, uint32_t site_count,
                     uint32_t runs) {
  site_runs_of(trace, warp)[first_site] += runs;
  site_runs_of(trace, warp)[first_site + site_count] -= runs;
}

void trace_add_run(BlockTrace *trace, const BasicBlockRun *run) {
  add_runs(trace, run->warp, run->first_site, run->site_count, 1);
}

static uint8_t note_array(BlockTrace *trace, const Access *access) {
  const Allocation *allocation = access->allocation;
  size_t index = 0;
  while (index < trace->array_count && trace->arrays[index].allocation != allocation->index)
    index++;
  if (index == MAX_TRACED_ARRAYS) return MAX_TRACED_ARRAYS - 1;
  if (index == trace->array_count)
    *APPEND(trace->arrays, trace->array_count) =
        (ArrayUse){allocation->index, allocation->size, .start = access->start,
                   .is_on_host = allocation->kind == ALLOCATION_PINNED};
  ArrayUse *array = &trace->arrays[index];
  if (array->start > access->start) array->start = access->start;
  if (array->end < access->start + access->span) array->end = access->start + access->span;
  if (access->actor.site->kind != SITE_LOAD)
    array->bytes_written += (uint64_t)access->layout->distinct_count * access->size;
  return (uint8_t)index;
}

static uint8_t lanes_on_word_of(const Access *access, uint32_t lane) {
  uint32_t count = 0;
  EACH_BIT (other, access->actor.lanes) count += access->deltas[other] == access->deltas[lane];
  return (uint8_t)count;
}

static bool lanes_collide(const Access *access) {
  return access->actor.site->kind == SITE_ATOMIC &&
         access->layout->distinct_count < access->layout->lane_count;
}

static uint8_t add_lines(BlockTrace *trace, const Access *access, const CompiledAccess *compiled,
                         uint8_t array) {
  LineRequest lines[WARP_LANES];
  uint32_t covered[WARP_LANES][LINE_SECTORS]; // a bit for each byte
  uint8_t count = 0;
  EACH_BIT (lane, access->actor.lanes) {
    uint64_t offset = access->start + access->deltas[lane];
    uint32_t line = (uint32_t)(offset / LINE_BYTES), sector = offset % LINE_BYTES / SECTOR_BYTES;
    uint32_t at = count;
    while (at > 0 && lines[at - 1].line != line) at--;
    if (at == 0) {
      lines[count] = (LineRequest){line, array, .lanes_on_a_word = 1};
      for (int i = 0; i < LINE_SECTORS; i++) covered[count][i] = 0;
      at = ++count;
    }
    LineRequest *request = &lines[at - 1];
    request->sectors |= (uint8_t)(1 << sector);
    covered[at - 1][sector] |=
        (uint32_t)(((UINT64_C(1) << access->size) - 1) << offset % SECTOR_BYTES);
    if (covered[at - 1][sector] == UINT32_MAX) request->whole_sectors |= (uint8_t)(1 << sector);
    uint8_t lanes =
        lanes_collide(access) && !compiled->is_aggregated ? lanes_on_word_of(access, lane) : 1;
    if (request->lanes_on_a_word < lanes) request->lanes_on_a_word = lanes;
  }
  for (uint32_t i = 0; i < count; i++) *APPEND(trace->lines, trace->line_count) = lines[i];
  return count;
}

// L1 keeps global data in the same banks as shared memory.
static Cost count_wavefronts(const Access *access, const CompiledAccess *compiled) {
  SiteKind kind = access->actor.site->kind;
  if (access->space == SPACE_CONSTANT) return (Cost){(uint16_t)access->layout->distinct_count, 1};
  bool merges = compiled->merges_lanes || compiled->is_aggregated;
  if (compiled->bytes <= access->size || compiled->bytes == WORD_BYTES)
    return layout_wavefronts(access->layout, access->start, kind, merges);
  AccessLayout widened = {0};
  layout_update(&widened, access->actor.lanes, access->deltas, compiled->bytes, kind);
  return layout_wavefronts(&widened, 0, kind, merges);
}

// The lanes' copies of one word of local memory make up one line.
static uint8_t add_local_lines(BlockTrace *trace, const Access *access) {
  enum { SECTOR_LANES = SECTOR_BYTES / WORD_BYTES, WHOLE_SECTOR = (1 << SECTOR_LANES) - 1 };
  uint8_t count = 0;
  for (LaneMask left = access->actor.lanes; left; count++) {
    uint64_t word = (access->start + access->deltas[lowest_lane(left)]) / WORD_BYTES;
    LaneMask lanes = 0;
    EACH_BIT (lane, left)
      if ((access->start + access->deltas[lane]) / WORD_BYTES == word) lanes |= 1u << lane;
    left &= ~lanes;
    LineRequest line = {.line = (uint32_t)word};
    for (int sector = 0; sector < LINE_SECTORS; sector++, lanes >>= SECTOR_LANES) {
      if (lanes & WHOLE_SECTOR) line.sectors |= (uint8_t)(1 << sector);
      if ((lanes & WHOLE_SECTOR) == WHOLE_SECTOR) line.whole_sectors |= (uint8_t)(1 << sector);
    }
    *APPEND(trace->lines, trace->line_count) = line;
  }
  return count;
}

enum { CONTENDED_WORDS = 1 << 14 };

typedef struct AtomicContention {
  uint32_t updates[CONTENDED_WORDS]; // by word of shared memory
  uint32_t rounds[MAX_BLOCK_WARPS];
} AtomicContention;

// In each round of a compare-and-swap loop, a word goes to one of the block's threads that want it.
static void count_retries(BlockTrace *trace, const Access *access) {
  if (!trace->contention) trace->contention = allocate(1, sizeof *trace->contention);
  uint32_t *rounds = &trace->contention->rounds[access->actor.warp], before = *rounds;
  EACH_BIT (lane, access->actor.lanes) {
    uint64_t word = (access->start + access->deltas[lane]) / WORD_BYTES;
    uint32_t updates = ++trace->contention->updates[word % CONTENDED_WORDS];
    uint32_t own = before + (lanes_collide(access) ? lanes_on_word_of(access, lane) : 1);
    if (*rounds < own) *rounds = own;
    if (*rounds < updates) *rounds = updates;
  }
  add_runs(trace, access->actor.warp, access->actor.site->index, 1, *rounds - before - 1);
}

// Returns NULL if the list is full.
static RequestList *count_request(BlockTrace *trace, uint32_t warp, uint32_t access) {
  RequestList *list = &trace->lists[warp * trace->compiled->access_count + access];
  list->count++;
  return list->kept_lines < trace->lines_per_list ? list : NULL;
}

static void keep_request(BlockTrace *trace, RequestList *list, WarpRequest request) {
  uint32_t place = (uint32_t)trace->request_count;
  *APPEND(trace->requests, trace->request_count) = request;
  *(list->first ? &trace->requests[list->last].next : &list->first) = place;
  list->last = place;
  list->kept++;
  list->kept_lines += request.line_count ? request.line_count : 1;
}

void trace_add_access(BlockTrace *trace, const Access *access) {
  uint32_t index = trace->compiled->access_of[access->actor.site->index];
  uint8_t array = access->space == SPACE_GLOBAL ? note_array(trace, access) : 0;
  if (index == NO_INDEX || access->continues) return;
  const CompiledAccess *compiled = &trace->compiled->accesses[index];
  if (compiled->retries && access->space == SPACE_SHARED) count_retries(trace, access);
  RequestList *list = count_request(trace, access->actor.warp, index);
  if (!list) return;

  WarpRequest request = {.first_line = (uint32_t)trace->line_count};
  Cost cost = access->space == SPACE_LOCAL ? (Cost){1, 1} : count_wavefronts(access, compiled);
  request.wavefronts = (uint8_t)cost.cost;
  request.ideal_wavefronts = (uint8_t)cost.ideal;
  if (compiled->is_local) {
    request.line_count = add_local_lines(trace, access);
  } else if (access->space == SPACE_GLOBAL) {
    request.line_count = add_lines(trace, access, compiled, array);
    request.ideal_sectors = (uint8_t)layout_sectors(access->layout, access->start).ideal;
  }
  keep_request(trace, list, request);
}

// A match takes a turn for each different value.
void trace_add_sync(BlockTrace *trace, const WarpSync *sync) {
  uint32_t index = trace->compiled->access_of[sync->actor.site->index];
  RequestList *list = index == NO_INDEX ? NULL : count_request(trace, sync->actor.warp, index);
  if (!list) return;
  WarpRequest request = {0};
  for (LaneMask left = sync->actor.lanes; left; request.wavefronts++) {
    uint64_t value = sync->values[lowest_lane(left)];
    EACH_BIT (lane, sync->actor.lanes)
      if (sync->values[lane] == value) left &= ~(1u << lane);
  }
  keep_request(trace, list, request);
}

static void count_issues(BlockTrace *trace, uint32_t warp, const float *block_runs) {
  const CompiledKernel *compiled = trace->compiled;
  RequestList *lists = &trace->lists[warp * compiled->access_count];
  for (size_t b = 0; b < compiled->block_count; b++) {
    const SassBlock *block = &compiled->blocks[b];
    trace->sass_instructions += (double)block_runs[b] * block->count;
    for (uint32_t i = block->first; block_runs[b] > 0 && i < block->first + block->count; i++) {
      uint32_t access = compiled_access_at(compiled, i);
      if (access != NO_INDEX) lists[access].share += block_runs[b];
    }
  }
  for (size_t i = 0; i < compiled->access_count; i++) {
    float issues = lists[i].share, count = (float)lists[i].count;
    lists[i].share = count == 0                                         ? 0
                     : count >= issues || compiled->accesses[i].retries ? 1
                                                                        : count / issues;
  }
}

void trace_finish(BlockTrace *trace) {
  const CompiledKernel *compiled = trace->compiled;
  trace->block_runs = allocate(trace->warp_count * compiled->block_count, sizeof(float));
  trace->loop_runs = allocate(trace->warp_count * compiled->loop_count, sizeof(float));
  for (uint32_t warp = 0; warp < trace->warp_count; warp++) {
    uint32_t *site_runs = site_runs_of(trace, warp);
    for (size_t i = 1; i < compiled->kernel->site_count; i++) site_runs[i] += site_runs[i - 1];
    float *block_runs = &trace->block_runs[warp * compiled->block_count];
    count_sass_runs(compiled, site_runs, block_runs,
                    &trace->loop_runs[warp * compiled->loop_count]);
    count_issues(trace, warp, block_runs);
  }
  free(trace->site_runs);
  free(trace->contention);
  trace->site_runs = NULL;
  trace->contention = NULL;
}

void trace_free(BlockTrace *trace) {
  if (!trace) return;
  free(trace->site_runs);
  free(trace->contention);
  free(trace->block_runs);
  free(trace->loop_runs);
  free(trace->lists);
  free(trace->requests);
  free(trace->lines);
  free(trace->arrays);
  free(trace);
}
