// The people of every roster that a gradebook has seen. A stored person (roster/roster.h) also has
// "student", which is their number here.
#pragma once

#include "grader/course/gradebook/gradebook.h"
#include "grader/course/roster/roster.h"

// A new array of them all.
json_t *stored_people(Gradebook *book);

// A new object with each of `people` under their number.
json_t *people_by_number(const json_t *people);

// Finds each of the roster's people among the stored ones, or adds them. Returns the stored ones in
// the roster's order. If it is Moodle's, its numbers are for the assignment of `labs`, which was
// downloaded as `scope`; and each then has the "time" of their hand-in, which is not stored.
json_t *enrol_roster(Gradebook *book, const Roster *roster, const StringList *labs,
                     const char *scope);

// The roster that was given last; it is left empty if there was none.
void stored_roster(Gradebook *book, Roster *roster);

// Format 1 kept a roster's text but not its logins and addresses. This reads them in, once.
void enrol_stored_roster(Gradebook *book);
