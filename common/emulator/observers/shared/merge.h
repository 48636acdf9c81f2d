// Makes one list of the findings of all the observers and workers of a launch. The result does not
// depend on how the blocks were dealt out.
#pragma once

#include "common/diag/finding.h"
#include "common/emulator/exec/observer.h"

#define NO_LINE UINT32_MAX

// What tells one mistake from another. The lines are in KernelAnalysis.lines, in either order.
typedef struct {
  FindingKind kind;
  bool is_warning, is_provisional;
  uint32_t line, other_line;
} CauseIdentity;

typedef struct {
  CauseIdentity identity;
  Finding finding;
  EventOrder first;
  uint64_t last_counted;  // see causes_repeat
  const Site *depends_on; // see CauseKey
  bool is_plain_wait;     // a race on a flag that a loop waits for with a plain load
} Cause;

// Start from `CauseList list = {0}`.
typedef struct {
  Cause *items;
  size_t count;
} CauseList;

// NULL if it is not there.
Cause *cause_list_find(const CauseList *list, CauseIdentity identity);

// Moves all of `from` to the end of `to`.
void cause_list_move(CauseList *to, CauseList *from);

// Empties the list into `findings`, in the order in which the mistakes first happened. Left out are
// those that merely follow from another, and those first seen past `last_block`.
void cause_list_deliver(CauseList *list, uint64_t last_block, Findings *findings);
