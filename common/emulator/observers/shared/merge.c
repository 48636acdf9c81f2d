#include "common/emulator/observers/shared/merge.h"

#include <stdlib.h>

#include "common/base/memory.h"

static bool are_the_same(CauseIdentity a, CauseIdentity b) {
  return a.kind == b.kind && a.is_warning == b.is_warning && a.is_provisional == b.is_provisional &&
         ((a.line == b.line && a.other_line == b.other_line) ||
          (a.line == b.other_line && a.other_line == b.line));
}

Cause *cause_list_find(const CauseList *list, CauseIdentity identity) {
  for (size_t i = 0; i < list->count; i++)
    if (are_the_same(list->items[i].identity, identity)) return &list->items[i];
  return NULL;
}

void cause_list_move(CauseList *to, CauseList *from) {
  for (size_t i = 0; i < from->count; i++) *APPEND(to->items, to->count) = from->items[i];
  free(from->items);
  *from = (CauseList){0};
}

// By insertion, which keeps the observers' order among the causes of one event.
static void sort_by_first_event(CauseList *list) {
  for (size_t i = 1; i < list->count; i++) {
    Cause cause = list->items[i];
    size_t place = i;
    for (; place && event_precedes(cause.first, list->items[place - 1].first); place--)
      list->items[place] = list->items[place - 1];
    list->items[place] = cause;
  }
}

// The earliest of each cause keeps its words, and gets the others' counts.
static void fold_repeats(CauseList *list, uint64_t last_block) {
  CauseList kept = {list->items, 0};
  for (size_t i = 0; i < list->count; i++) {
    Cause cause = list->items[i], *earlier = cause_list_find(&kept, cause.identity);
    bool counts = cause.first.block <= last_block;
    if (counts && earlier) earlier->finding.count += cause.finding.count;
    if (counts && !earlier)
      kept.items[kept.count++] = cause;
    else
      finding_free(&cause.finding);
  }
  *list = kept;
}

// A read that comes too early is a race, and finds its word unwritten as well; and threads that
// race to store different values sometimes store the same. A plain flag hangs, or orders nothing.
// And a pitfall may be no more than what a wrong value led to.
static bool follows_from(const Cause *effect, const Cause *cause) {
  if (cause->finding.is_warning) return false;
  if (effect->finding.kind == FINDING_PITFALL) return true;
  if (effect->is_plain_wait) return cause->finding.kind == FINDING_HANG;
  if (cause->is_plain_wait) return effect->finding.kind == FINDING_RACE;
  if (cause->finding.kind != FINDING_RACE) return false;
  uint32_t line = effect->identity.line, writer = cause->identity.line,
           other = cause->identity.other_line;
  if (effect->finding.kind == FINDING_UNINITIALIZED) return writer != other && line == other;
  return effect->finding.kind == FINDING_RACE && effect->finding.is_warning &&
         (line == writer || line == other);
}

void cause_list_deliver(CauseList *list, uint64_t last_block, Findings *findings) {
  sort_by_first_event(list);
  fold_repeats(list, last_block);
  for (size_t i = 0; i < list->count; i++) {
    bool follows = false;
    for (size_t j = 0; j < list->count; j++)
      follows |= follows_from(&list->items[i], &list->items[j]);
    if (!follows) findings_add(findings, finding_copy(&list->items[i].finding));
  }
  for (size_t i = 0; i < list->count; i++) finding_free(&list->items[i].finding);
  free(list->items);
  *list = (CauseList){0};
}
