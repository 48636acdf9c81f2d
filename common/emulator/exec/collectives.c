// Shuffles, votes, matches, reductions and __syncwarp. Lanes wait until all the live lanes in their
// mask have come to the same kind of instruction with the same mask, wherever in the code that is.
#include "common/emulator/exec/machine.h"

typedef struct {
  Group parts[WARP_LANES];
  uint32_t part_count;
  LaneMask lanes, mask;
  uint64_t values[WARP_LANES]; // zero for lanes that take no part
  uint8_t source_lanes[WARP_LANES];
  LaneMask bad_sources;
} Meeting;

static void shuffle(Warp *warp, Meeting *meeting, const Instruction *operands, LaneMask lanes) {
  const uint32_t *amounts = row_at(warp, operands->inputs[2]),
                 *bounds = row_at(warp, operands->inputs[3]);
  uint32_t sources[WARP_LANES], in_range[WARP_LANES], results[WARP_LANES] = {0}, absent[WARP_LANES];
  Collective mode = operands->variant;
  EACH_LANE (lane) {
    int amount = (int)(amounts[lane] % WARP_LANES),
        fixed_bits = (int)((bounds[lane] >> 8) % WARP_LANES);
    int start = lane & fixed_bits, bound = start | ((int)(bounds[lane] % WARP_LANES) & ~fixed_bits);
    int source = mode == COLLECTIVE_SHUFFLE_UP          ? lane - amount
                 : mode == COLLECTIVE_SHUFFLE_DOWN      ? lane + amount
                 : mode == COLLECTIVE_SHUFFLE_BUTTERFLY ? lane ^ amount
                                                        : start | (amount & ~fixed_bits);
    in_range[lane] = mode == COLLECTIVE_SHUFFLE_UP ? source >= bound : source <= bound;
    sources[lane] = (uint32_t)(in_range[lane] ? source : lane);
    absent[lane] = ~meeting->lanes >> sources[lane] & 1;
  }
  EACH_BIT (lane, lanes) {
    meeting->source_lanes[lane] = (uint8_t)sources[lane];
    results[lane] = (uint32_t)meeting->values[sources[lane]];
  }
  meeting->bad_sources |= lanes & lanes_where(absent);
  row_blend(row_at(warp, operands->outputs[0]), results, false, lanes);
  if (operands->output_count == 2)
    row_blend(row_at(warp, operands->outputs[1]), in_range, false, lanes);
}

static LaneMask lanes_holding(const Meeting *meeting, uint64_t value) {
  LaneMask lanes = 0;
  for (uint32_t lane = 0; lane < WARP_LANES; lane++)
    lanes |= (LaneMask)(meeting->values[lane] == value) << lane;
  return lanes & meeting->lanes;
}

static uint64_t reduce(const Meeting *meeting, const Operation *operation) {
  uint64_t pair[MAX_OPERATION_INPUTS] = {meeting->values[lowest_lane(meeting->lanes)]};
  EACH_BIT (lane, meeting->lanes & (meeting->lanes - 1)) {
    pair[1] = meeting->values[lane];
    pair[0] = operation_apply(operation, pair);
  }
  return pair[0];
}

// For the kinds that give every lane the same answer.
static uint64_t common_result(const Meeting *meeting, const Instruction *operands) {
  LaneMask all = meeting->lanes, ayes = all & ~lanes_holding(meeting, 0);
  switch (operands->variant) {
  case COLLECTIVE_VOTE_ALL: return ayes == all;
  case COLLECTIVE_VOTE_ANY: return ayes != 0;
  case COLLECTIVE_VOTE_UNIFORM: return ayes == all || !ayes;
  case COLLECTIVE_BALLOT: return ayes;
  case COLLECTIVE_MATCH_ALL:
    return lanes_holding(meeting, meeting->values[lowest_lane(all)]) == all ? all : 0;
  case COLLECTIVE_REDUCE: return reduce(meeting, &operands->operation);
  default: return lowest_lane(all);
  }
}

static void answer(Warp *warp, Meeting *meeting, Group part) {
  const Instruction *operands = operands_at(warp, part.basic_block);
  if (operands->variant <= COLLECTIVE_SHUFFLE_INDEX) {
    shuffle(warp, meeting, operands, part.lanes);
  } else if (operands->variant == COLLECTIVE_MATCH_ANY) {
    EACH_BIT (lane, part.lanes)
      set_output(warp, operands, 0, lane, lanes_holding(meeting, meeting->values[lane]));
  } else if (operands->variant != COLLECTIVE_SYNC) {
    uint64_t result = common_result(meeting, operands);
    EACH_BIT (lane, part.lanes) {
      set_output(warp, operands, 0, lane, result);
      if (operands->output_count == 2)
        set_output(warp, operands, 1, lane,
                   operands->variant == COLLECTIVE_ELECT ? lane == result : result != 0);
    }
  }
}

static void report(Warp *warp, const Meeting *meeting) {
  const Group *lowest = meeting->parts;
  while (!(lowest->lanes >> lowest_lane(meeting->lanes) & 1)) lowest++;
  WarpSync sync = {.actor = actor_of(warp, operands_at(warp, lowest->basic_block), meeting->lanes),
                   .mask = meeting->mask,
                   .live = warp->live,
                   .unnamed = meeting->lanes & ~meeting->mask,
                   .missing = meeting->mask & warp->live & ~meeting->lanes,
                   .bad_sources = meeting->bad_sources,
                   .values = meeting->values};
  NOTIFY(warp->worker, warp->block, warp_sync, &sync);
  for (const Group *part = meeting->parts;
       part < meeting->parts + meeting->part_count && warp->tracers; part++)
    warp_report_step(warp,
                     &(InstructionStep){
                         .actor = actor_of(warp, operands_at(warp, part->basic_block), part->lanes),
                         .source_lanes = meeting->source_lanes});
}

static bool is_collective(const Warp *warp, const Waiter *waiter) {
  return warp->worker->program->basic_blocks[waiter->group.basic_block].ending == END_COLLECTIVE;
}

static bool belong_together(const Warp *warp, const Waiter *a, const Waiter *b) {
  return a->key == b->key && is_collective(warp, b) &&
         operands_at(warp, a->group.basic_block)->variant ==
             operands_at(warp, b->group.basic_block)->variant;
}

static void offer_values(const Warp *warp, Meeting *meeting, const Instruction *operands,
                         LaneMask lanes) {
  const void *values = row_at(warp, operands->inputs[1]);
  uint64_t widened[WARP_LANES];
  if (!input_is_wide(operands, 1)) {
    EACH_LANE (lane) widened[lane] = ((const uint32_t *)values)[lane];
    values = widened;
  }
  row_blend(meeting->values, values, true, lanes);
}

VECTORIZED __attribute__((flatten)) static void meet(Warp *warp, Waiter leader) {
  Meeting meeting = {.mask = leader.key};
  for (uint32_t i = warp->waiter_count; i--;) {
    if (!belong_together(warp, &leader, &warp->waiters[i])) continue;
    Group part = meeting.parts[meeting.part_count++] = warp->waiters[i].group;
    const Instruction *operands = operands_at(warp, part.basic_block);
    meeting.lanes |= part.lanes;
    if (operands->input_count > 1) offer_values(warp, &meeting, operands, part.lanes);
    warp_release_waiter(warp, i);
  }
  if (meeting.part_count > 1) warp->worker->meetings++;
  for (uint32_t i = 0; i < meeting.part_count; i++) answer(warp, &meeting, meeting.parts[i]);
  if (warp->block->observers->all[0].table) report(warp, &meeting);
}

static bool is_complete(const Warp *warp, const Waiter *waiter) {
  LaneMask awaited = waiter->key & warp->live;
  for (uint32_t i = 0; i < warp->waiter_count; i++)
    if (belong_together(warp, waiter, &warp->waiters[i])) awaited &= ~warp->waiters[i].group.lanes;
  return !awaited;
}

void collectives_resume(Warp *warp) {
  for (uint32_t i = 0; i < warp->waiter_count;) {
    if (is_collective(warp, &warp->waiters[i]) && is_complete(warp, &warp->waiters[i]))
      meet(warp, warp->waiters[i]);
    else
      i++;
  }
}

void collective_arrive(Warp *warp, Group group) {
  const uint32_t *masks = row_at(warp, operands_at(warp, group.basic_block)->inputs[0]);
  for (LaneMask rest = group.lanes; rest; rest &= ~group.lanes) {
    LaneMask mask = masks[lowest_lane(rest)];
    group.lanes = rest & lanes_equal_to(masks, mask);
    warp->waiters[warp->waiter_count++] = (Waiter){.group = group, .key = mask};
  }
  collectives_resume(warp);
}

bool collectives_break_deadlock(Warp *warp) {
  // The lanes furthest behind go first: they may yet join those that wait further on.
  const Waiter *first = NULL;
  for (const Waiter *waiter = warp->waiters; waiter < warp->waiters + warp->waiter_count; waiter++)
    if (is_collective(warp, waiter) &&
        (!first || waiter->group.basic_block < first->group.basic_block))
      first = waiter;
  if (first) meet(warp, *first);
  return first;
}
