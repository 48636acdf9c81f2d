// Decides whose each hand-in is. A link's details say:
//
//   id             what the owner is called, if the download named them alone
//   time           when it was handed in, if a worksheet has told
//   candidates     the numbers of the people whose it may be
//   problem        why it is not established, as a clause
//   is_uncertain   it is likely a candidate's
//   is_withheld    so it shows no grade
//   lacks_members  it is a group's, of which only this owner is known
//   is_settled     the instructor has said so; with is_dismissed, that it is no one's
#pragma once

#include "grader/course/gradebook/gradebook.h"
#include "grader/course/roster/people.h"

typedef struct {
  const People *people;      // stored ones; there may be none
  bool is_roster_given;      // in this run, so that it may correct an earlier match
  const json_t *given;       // as in Delivery, or NULL
  const json_t *settlements; // for those; or NULL
} Linking;

// Looks at the given hand-ins, and at all that have no person yet. Returns false, with the cause in
// `error`, for a settlement that names no one student.
bool link_hand_ins(Gradebook *book, const Linking *linking, Text *error);
