#include "common/emulator/observers/shared/causes.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "common/diag/student_code.h"

#define NO_LINE UINT32_MAX

static uint32_t line_or_none(const Watch *watch, const Site *site) {
  return site ? watch_line(watch, site) : NO_LINE;
}

static bool has_lines(const Cause *cause, uint32_t a, uint32_t b) {
  return (cause->line == a && cause->other_line == b) ||
         (cause->line == b && cause->other_line == a);
}

static uint64_t occasion(const Watch *watch, uint32_t lane) {
  return watch->events * WARP_LANES + lane;
}

bool causes_repeat(Watch *watch, CauseKey key, uint32_t lane) {
  uint32_t line = line_or_none(watch, key.site), other = line_or_none(watch, key.other_site);
  for (Cause *cause = watch->causes; cause < watch->causes + watch->cause_count; cause++) {
    if (cause->finding.kind != key.kind || cause->finding.is_warning != key.is_warning ||
        !cause->mark != !key.mark || !has_lines(cause, line, other))
      continue;
    cause->finding.count += cause->last_counted != occasion(watch, lane);
    cause->last_counted = occasion(watch, lane);
    return true;
  }
  return false;
}

static bool is_own(Place place) { return place.line && is_student_file(place.file); }

static Place own_place(const Watch *watch, const Site *site, const Actor *actor, uint32_t lane) {
  Place place = site ? watch_place(watch, site) : (Place){0};
  if (!is_own(place) && actor) {
    CallChain chain = observer_call_chain(actor, (int)lane);
    for (size_t i = 0; i < chain.count && !is_own(place); i++)
      place = watch_place(watch, chain.sites[i]);
  }
  return is_own(place) || !watch->host_site ? place : place_on_host(watch->host_site);
}

Finding *causes_add(Watch *watch, CauseKey key, const Actor *actor, uint32_t lane, Text *message) {
  Place place = own_place(watch, key.site, actor, lane);
  Cause cause = {.line = line_or_none(watch, key.site),
                 .other_line = line_or_none(watch, key.other_site),
                 .finding = finding_make(key.kind, place, "%s", text_string(message)),
                 .last_counted = occasion(watch, lane),
                 .mark = key.mark};
  text_free(message);
  cause.finding.is_warning = key.is_warning;
  cause.finding.kernel = copy_string(watch->analysis->name);
  if (key.other_site) finding_set_other(&cause.finding, own_place(watch, key.other_site, NULL, 0));
  *APPEND(watch->causes, watch->cause_count) = cause;
  return &watch->causes[watch->cause_count - 1].finding;
}

// A read that comes too early is a race, and finds its word unwritten as well; and threads that
// race to store different values sometimes store the same.
static bool follows_from(const Cause *effect, const Cause *cause) {
  if (cause->finding.kind != FINDING_RACE || cause->finding.is_warning) return false;
  if (effect->finding.kind == FINDING_UNINITIALIZED)
    return cause->line != cause->other_line && effect->line == cause->other_line;
  return effect->finding.kind == FINDING_RACE && effect->finding.is_warning &&
         (effect->line == cause->line || effect->line == cause->other_line);
}

void causes_deliver(Watch *watch) {
  for (Cause *cause = watch->causes; cause < watch->causes + watch->cause_count; cause++)
    if (cause->mark && watch->site_states[cause->mark->index]->stores_vary)
      cause->finding.is_warning = false;
  for (size_t i = 0; i < watch->cause_count; i++) {
    bool follows = false;
    for (size_t j = 0; j < watch->cause_count; j++)
      follows |= follows_from(&watch->causes[i], &watch->causes[j]);
    if (!follows) findings_add(watch->checks->findings, finding_copy(&watch->causes[i].finding));
  }
  for (size_t i = 0; i < watch->cause_count; i++) finding_free(&watch->causes[i].finding);
  free(watch->causes);
}
