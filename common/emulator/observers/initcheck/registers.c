#include <stdlib.h>

#include "common/base/memory.h"
#include "common/emulator/observers/initcheck/state.h"

// Junk is not followed further into a thread's local memory.
enum { MAX_LOCAL_WORDS = 4096 };

static WarpTaint *start_tracing(const Watch *watch, const Actor *actor) {
  WatchedBlock *block = actor->block;
  WarpTaint *junk = block->junk[actor->warp];
  if (!junk) {
    junk = block->junk[actor->warp] = allocate(1, sizeof *junk);
    junk->registers = allocate(watch->launch->kernel->register_count, sizeof *junk->registers);
    block->has_junk = true;
  }
  observer_trace(actor, true);
  return junk;
}

void junk_arrives(const Watch *watch, const Actor *actor, uint32_t output, uint32_t lane,
                  Origin origin) {
  RegisterTaint *incoming = &start_tracing(watch, actor)->incoming[output];
  incoming->lanes |= 1u << lane;
  incoming->origins[lane] = origin;
}

void junk_free_warp(const Watch *watch, WarpTaint *junk) {
  if (!junk) return;
  for (uint32_t reg = 0; reg < watch->launch->kernel->register_count; reg++)
    free(junk->registers[reg]);
  free(junk->registers);
  free(junk->local);
  free(junk);
}

static LaneMask junk_lanes(const WarpTaint *junk, uint32_t reg) {
  return junk->registers[reg] ? junk->registers[reg]->lanes : 0;
}

const Origin *junk_in(const WarpTaint *junk, uint32_t reg, uint32_t lane) {
  return includes_lane(junk_lanes(junk, reg), lane) ? &junk->registers[reg]->origins[lane] : NULL;
}

// A value with some bytes initialised is a small field with its padding, and may be used.
static const Origin *pure_junk_in(const WarpTaint *junk, uint32_t reg, uint32_t lane) {
  const Origin *origin = junk_in(junk, reg, lane);
  return origin && origin->missing == ALL_BYTES_MISSING ? origin : NULL;
}

static void report_use(Watch *watch, const WarpTaint *junk, const Actor *actor, uint32_t reg,
                       LaneMask lanes) {
  for (LaneMask rest = lanes & junk_lanes(junk, reg); rest; rest &= rest - 1) {
    const Origin *origin = pure_junk_in(junk, reg, lowest_lane(rest));
    if (origin) junk_report(watch, origin, actor, lowest_lane(rest));
  }
}

// Junk is not followed into or out of a function that was not inlined. Padding may pass.
static void report_arguments(Watch *watch, const WarpTaint *junk, const Actor *actor) {
  for (uint32_t i = 0; i < actor->site->input_count; i++) {
    for (LaneMask rest = actor->lanes; rest; rest &= rest - 1) {
      const Origin *origin = pure_junk_in(junk, actor->site->inputs[i], lowest_lane(rest));
      if (origin && (origin->is_computed || origin->is_suspect))
        junk_report(watch, origin, actor, lowest_lane(rest));
    }
  }
}

static void report_uses(Watch *watch, const WarpTaint *junk, const InstructionStep *step) {
  const Actor *actor = &step->actor;
  const Site *site = actor->site;
  report_use(watch, junk, actor, site->guard, actor->lanes | step->guarded_off);
  report_use(watch, junk, actor, site->address_register, actor->lanes);
  if (site->kind == SITE_ATOMIC || watch->analysis->sites[site->index].leads_to_call)
    for (uint32_t i = 0; i < site->input_count; i++)
      report_use(watch, junk, actor, site->inputs[i], actor->lanes);
  if (site->flow == FLOW_CALL) report_arguments(watch, junk, actor);
}

static Origin as_computed(const Origin *origin) {
  if (!origin) return (Origin){0};
  Origin computed = *origin;
  computed.is_computed = true;
  return computed;
}

// For a result that is junk only if all of its inputs are.
static const Origin *junk_in_all(const WarpTaint *junk, const Site *site, uint32_t lane) {
  const Origin *found = NULL;
  for (uint32_t i = 0; i < site->input_count; i++) {
    if (site->inputs[i] == NO_REGISTER) continue;
    found = pure_junk_in(junk, site->inputs[i], lane);
    if (!found) return NULL;
  }
  return found;
}

static const Origin *junk_in_any(const WarpTaint *junk, const Site *site, uint32_t lane) {
  const Origin *found = NULL;
  for (uint32_t i = 0; i < site->input_count && !found; i++)
    found = pure_junk_in(junk, site->inputs[i], lane);
  return found;
}

static Origin copy_of(const Origin *origin) { return origin ? *origin : (Origin){0}; }

static Origin result_of(const WarpTaint *junk, const InstructionStep *step, Propagation spread,
                        uint32_t lane) {
  const Site *site = step->actor.site;
  switch (site->flow) {
  case FLOW_MOVE: return copy_of(junk_in(junk, site->inputs[0], lane));
  case FLOW_SHUFFLE: return copy_of(junk_in(junk, site->inputs[0], step->source_lanes[lane]));
  case FLOW_SELECT:
    if (pure_junk_in(junk, site->inputs[2], lane))
      return as_computed(junk_in(junk, site->inputs[2], lane));
    return copy_of(junk_in(junk, site->inputs[!includes_lane(step->selector, lane)], lane));
  case FLOW_COMPUTE:
    if (spread == PROPAGATION_COPIES) return copy_of(junk_in_all(junk, site, lane));
    return as_computed(spread == PROPAGATION_MASKS ? junk_in_all(junk, site, lane)
                                                   : junk_in_any(junk, site, lane));
  case FLOW_COLLECTIVE: {
    // A vote is left out: its junk bits are usually masked off, which cannot be seen here.
    LaneMask lanes =
        spread == PROPAGATION_POOLS ? junk_lanes(junk, site->inputs[0]) & step->actor.lanes : 0;
    return as_computed(lanes ? pure_junk_in(junk, site->inputs[0], lowest_lane(lanes)) : NULL);
  }
  default: return (Origin){0};
  }
}

static void compute_outputs(WarpTaint *junk, const InstructionStep *step,
                            const SiteAnalysis *analysis) {
  Propagation spread = analysis->spread;
  const Site *site = step->actor.site;
  LaneMask affected = 0;
  for (uint32_t i = 0; i < site->input_count; i++) affected |= junk_lanes(junk, site->inputs[i]);
  if (affected && (site->flow == FLOW_SHUFFLE || spread == PROPAGATION_POOLS)) affected = ALL_LANES;

  // A shuffle's second output only says whether its source was in range.
  uint32_t outputs = site->flow == FLOW_SHUFFLE ? 1 : site->output_count;
  for (LaneMask rest = affected & step->actor.lanes; rest; rest &= rest - 1) {
    uint32_t lane = lowest_lane(rest);
    Origin result = result_of(junk, step, spread, lane);
    // The compiler packs unset values with others, knowing that their bits go unused.
    if (result.is_variable && analysis->may_drop_bits) continue;
    if (result.is_variable && result.is_computed && !result.site) result.site = site->index;
    for (uint32_t i = 0; i < outputs && result.missing; i++) {
      junk->incoming[i].lanes |= 1u << lane;
      junk->incoming[i].origins[lane] = result;
    }
  }
}

static void assign(WarpTaint *junk, uint32_t reg, LaneMask lanes, const RegisterTaint *value) {
  if (reg == NO_REGISTER || (!junk->registers[reg] && !value->lanes)) return;
  if (!junk->registers[reg]) junk->registers[reg] = allocate(1, sizeof(RegisterTaint));
  RegisterTaint *target = junk->registers[reg];
  junk->dirty_count -= target->lanes != 0;
  target->lanes = (target->lanes & ~lanes) | (value->lanes & lanes);
  junk->dirty_count += target->lanes != 0;
  for (LaneMask rest = value->lanes & lanes; rest; rest &= rest - 1)
    target->origins[lowest_lane(rest)] = value->origins[lowest_lane(rest)];
}

void junk_begin_warp(const Watch *watch, const Actor *actor) {
  const Kernel *kernel = watch->launch->kernel;
  if (kernel->unset_count == 0 || watch->analysis->is_library) return;
  WarpTaint *junk = start_tracing(watch, actor);
  RegisterTaint unset = {.lanes = actor->lanes};
  for (uint32_t lane = 0; lane < WARP_LANES; lane++)
    unset.origins[lane] = (Origin){.thread = (uint16_t)actor_thread(actor, lane),
                                   .missing = ALL_BYTES_MISSING,
                                   .is_variable = true};
  for (size_t i = 0; i < kernel->unset_count; i++)
    assign(junk, kernel->unset_registers[i], actor->lanes, &unset);
}

// A lane that shuffles from one that took no part gets junk too.
static void note_bad_sources(WarpTaint *junk, const InstructionStep *step) {
  RegisterTaint *result = &junk->incoming[0];
  for (LaneMask rest = result->lanes & step->actor.lanes; rest; rest &= rest - 1)
    result->origins[lowest_lane(rest)].address = step->source_lanes[lowest_lane(rest)];
}

static bool local_junk(const WarpTaint *junk, uint64_t word, uint32_t lane) {
  return word < junk->local_words && junk->local[word][lane].missing;
}

static void set_local(WarpTaint *junk, uint64_t word, uint32_t lane, const Origin *origin) {
  if (word >= MAX_LOCAL_WORDS || (!origin && word >= junk->local_words)) return;
  while (word >= junk->local_words) (void)APPEND(junk->local, junk->local_words);
  junk->local[word][lane] = copy_of(origin);
}

// Local memory starts out sound as far as this check goes, but junk that is put there comes back.
static void pass_through_local(WarpTaint *junk, const InstructionStep *step) {
  const Site *site = step->actor.site;
  for (LaneMask rest = step->actor.lanes; rest; rest &= rest - 1) {
    uint32_t lane = lowest_lane(rest);
    for (uint32_t element = 0; element < site->element_count; element++) {
      uint64_t word = (step->local_addresses[lane] + element * site->element_bytes) / WORD_BYTES;
      if (site->kind == SITE_STORE) {
        // Junk in part of a word is forgotten.
        const Origin *origin = site->element_bytes < WORD_BYTES
                                   ? NULL
                                   : pure_junk_in(junk, site->inputs[element], lane);
        set_local(junk, word, lane, origin);
        if (site->element_bytes > WORD_BYTES) set_local(junk, word + 1, lane, origin);
      } else if (local_junk(junk, word, lane) &&
                 (site->element_bytes <= WORD_BYTES || local_junk(junk, word + 1, lane))) {
        junk->incoming[element].lanes |= 1u << lane;
        junk->incoming[element].origins[lane] = junk->local[word][lane];
      }
    }
  }
}

void junk_step(Watch *watch, const InstructionStep *step) {
  const Site *site = step->actor.site;
  const WatchedBlock *block = step->actor.block;
  WarpTaint *junk = block->junk[step->actor.warp];
  if (!junk) return;
  report_uses(watch, junk, step);
  if (site->flow == FLOW_SHUFFLE) note_bad_sources(junk, step);
  if (step->local_addresses) pass_through_local(junk, step);
  if (site->kind != SITE_LOAD && site->kind != SITE_ATOMIC)
    compute_outputs(junk, step, &watch->analysis->sites[site->index]);
  for (uint32_t i = 0; i < site->output_count; i++)
    assign(junk, site->outputs[i], step->actor.lanes, &junk->incoming[i]);
  for (uint32_t i = 0; i < MAX_ACCESS_ELEMENTS; i++) junk->incoming[i].lanes = 0;
  if (!junk->dirty_count && !junk->local) observer_trace(&step->actor, false);
}
