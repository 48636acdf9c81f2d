// Brings the gradebook up to date with a download and a roster, before anything is graded.
#pragma once

#include "grader/course/gradebook/gradebook.h"
#include "grader/course/intake/intake.h"

typedef struct {
  const Intake *intake;
  const Roster *roster; // or NULL
  const Lab **labs;     // those to grade
  size_t lab_count;
  const Hash *editions; // one for each of them
  bool regrades;        // forgets their results
} Enrolment;

// All or nothing. A student who is not in this download keeps what an earlier one had.
bool enrol(sqlite3 *gradebook, const Enrolment *enrolment, Text *error);

// Whether anyone has handed in work for the lab: a file named for it that is not its starter.
bool is_handed_in(const Intake *intake, const Lab *lab);
