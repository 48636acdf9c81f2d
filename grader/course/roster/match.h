// From what a download calls someone (intake/sender.h) to people on the roster. A match needs a
// whole id, login or name that fits one person, or a group's name. Anything less gives candidates.
#pragma once

#include "grader/course/roster/people.h"

typedef struct {
  json_t *owners;     // the people whose work it is; empty if that is not established
  json_t *candidates; // else, those whose it may be
  bool is_uncertain;  // the sender is not simply someone else
  bool lacks_members; // a group, of which not all members are among the owners
} Match;

// `lab` says which of Moodle's assignments the sender's number is from.
Match match_sender(const People *people, const json_t *sender, const char *lab);
void match_free(Match *match);

// For Expectations, with a People as the roster.
bool is_enrolled(const json_t *sender, const void *people);

// The people whom an instructor can mean by an id, a login or a name. The caller frees the array.
json_t *people_called(const People *people, const char *text);
