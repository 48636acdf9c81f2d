#include "common/emulator/observers/synccheck/synccheck.h"

#include <stdlib.h>

#include "common/diag/student_code.h"
#include "common/emulator/observers/shared/causes.h"
#include "common/emulator/observers/shared/wording.h"

// The compiler may copy a barrier, as when it unrolls a loop, so only its place in the source
// counts.
static bool is_same_call(const Site *a, const Site *b) {
  const SourcePosition *left = a->location, *right = b->location;
  while (left && right && left != right) {
    if (left->line != right->line || left->column != right->column) return false;
    left = left->inlined_at;
    right = right->inlined_at;
  }
  return left == right;
}

void barriers_arrive(Watch *watch, const Actor *actor, uint32_t barrier, bool waits) {
  WatchedBlock *block = actor->block;
  BarrierState *state = &block->barriers[barrier];
  if (!waits) {
    order_warp_sync(watch->clock, &block->order, actor->warp, ALL_LANES);
    state->passing |= 1u << actor->warp;
    state->times[actor->warp] = watch->clock->now;
    return;
  }
  state->waiting |= 1u << actor->warp;

  // Numbered barriers exist so that different code can meet; __syncthreads is number 0.
  if (barrier != 0 || !actor->site->is_aligned) return;
  Arrival *arrival = &state->first;
  if (arrival->site && !is_same_call(arrival->site, actor->site)) arrival = &state->other;
  if (!arrival->site)
    *arrival = (Arrival){actor->site, actor_thread(actor, lowest_lane(actor->lanes)), 0};
  if (is_same_call(arrival->site, actor->site)) arrival->threads += lane_count(actor->lanes);
}

static void say_waiting(Text *text, const Watch *watch, const Arrival *arrival) {
  say_thread(text, watch, arrival->first_thread);
  if (arrival->threads > 1)
    text_append(text, " and %u more wait", arrival->threads - 1);
  else
    text_append(text, " waits");
}

// Where the two calls part ways: at the barriers, or at the calls of a helper that holds one.
static void find_fork(const Site *a, const Site *b, Place *here, Place *there) {
  const SourcePosition *left = a->location, *right = b->location;
  for (; left && right; left = left->inlined_at, right = right->inlined_at) {
    *here = student_place(left);
    *there = student_place(right);
    if (!place_equals(*here, *there)) return;
  }
}

static void report_divergence(Watch *watch, const WatchedBlock *block, const BarrierState *state) {
  const Arrival *first = &state->first, *second = &state->other;
  Place here = {0}, there = {0};
  find_fork(first->site, second->site, &here, &there);
  if (there.line < here.line) {
    first = &state->other;
    second = &state->first;
    find_fork(first->site, second->site, &here, &there);
  }
  CauseKey key = {.kind = FINDING_BARRIER, .site = first->site, .other_site = second->site};
  if (causes_repeat(watch, key, 0)) return;

  Text message = {0};
  text_append(&message, "the threads of ");
  say_block(&message, watch, block->order.index);
  text_append(&message, " are at different barriers: ");
  say_waiting(&message, watch, first);
  text_append(&message, " here, while ");
  say_waiting(&message, watch, second);
  text_append(&message, " at " OTHER_PLACE);
  Finding *finding = causes_add(watch, key, NULL, 0, &message);
  free(finding->place.file);
  finding->place = place_copy(here);
  finding_set_other(finding, there);
  finding_add_note(finding, there, "the other barrier is here");
  finding_set_remedy(finding,
                     "All threads of a block must reach the same __syncthreads(). Move it "
                     "out of the branch, or give the loop the same length in every thread.");
}

bool barriers_open(Watch *watch, WatchedBlock *block, uint32_t barrier, uint32_t warps,
                   bool whole_block) {
  BarrierState *state = &block->barriers[barrier];
  if (state->other.site) report_divergence(watch, block, state);
  bool orders_all = whole_block && !state->passing;
  if (orders_all)
    order_whole_barrier(watch->clock, &block->order);
  else
    order_partial_barrier(watch->clock, &block->order, warps, state->waiting & warps, state->times);
  state->first = state->other = (Arrival){0};
  state->waiting &= ~warps;
  state->passing &= ~warps;
  return orders_all;
}

static void report_mask(Watch *watch, const WarpSync *sync) {
  const Actor *actor = &sync->actor;
  uint32_t lane = lowest_lane(sync->unnamed ? sync->unnamed : actor->lanes);
  CauseKey key = {.kind = FINDING_BARRIER, .site = actor->site};
  if (causes_repeat(watch, key, lane)) return;

  const WatchedBlock *block = actor->block;
  Text message = {0};
  say_thread_of_block(&message, watch, actor_thread(actor, lane), block->order.index);
  if (sync->unnamed)
    text_append(&message, " is lane %u of its warp, which the mask 0x%08x leaves out", lane,
                sync->mask);
  else
    text_append(&message, " waits for the lanes in the mask 0x%08x, but lane %u never comes here",
                sync->mask, lowest_lane(sync->missing));
  finding_set_remedy(causes_add(watch, key, actor, lane, &message),
                     "The mask must name exactly the lanes that make this call. Either let the "
                     "whole warp make it, or compute the mask before the branch with "
                     "__ballot_sync(0xffffffff, condition).");
}

// CUDA promises that only __syncwarp orders memory, but lanes that have just exchanged values are
// in step on every GPU, and code that relies on it is common. So shuffles and votes count too.
void barriers_warp_sync(Watch *watch, const WarpSync *sync) {
  if (sync->unnamed || sync->missing) report_mask(watch, sync);
  WatchedBlock *block = sync->actor.block;
  LaneMask met = sync->actor.lanes | (sync->mask & ~sync->live);
  order_warp_sync(watch->clock, &block->order, sync->actor.warp, met);
}
