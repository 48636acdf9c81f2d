#include "common/emulator/observers/initcheck/held.h"

#include <stdlib.h>

#include "common/base/memory.h"

uint32_t held_add(HeldFindings *held, Finding finding) {
  size_t i = 0;
  while (i < held->count && !(held->items[i].is_warning == finding.is_warning &&
                              place_equals(held->items[i].place, finding.place)))
    i++;
  if (i == held->count) (void)APPEND(held->items, held->count);
  finding.count = held->items[i].count;
  finding_free(&held->items[i]);
  held->items[i] = finding;
  return (uint32_t)i + 1;
}

// A read that comes too early is a race, and finds its word unwritten as well.
static bool follows_from_race(const Finding *unwritten, const Findings *findings) {
  for (size_t i = 0; i < findings->count; i++) {
    const Finding *race = &findings->items[i];
    if (race->kind == FINDING_RACE && !race->is_warning &&
        !place_equals(race->place, race->other) && place_equals(race->other, unwritten->place))
      return true;
  }
  return false;
}

bool held_release(HeldFindings *held, Findings *findings, Place place, const char *note) {
  bool any = false;
  for (size_t i = 0; i < held->count; i++) {
    Finding *finding = &held->items[i];
    if (finding->count && !follows_from_race(finding, findings)) {
      Finding copy = finding_copy(finding);
      if (place.host_site) finding_add_note(&copy, place, "%s", note);
      findings_add(findings, copy);
    }
    any |= finding->count > 0;
    finding->count = 0;
  }
  return any;
}

void held_free(HeldFindings *held) {
  for (size_t i = 0; i < held->count; i++) finding_free(&held->items[i]);
  free(held->items);
}
