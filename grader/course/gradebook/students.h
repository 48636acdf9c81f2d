// The class as it is listed: everyone who owns a hand-in, and everyone on the latest roster.
#pragma once

#include "grader/course/gradebook/gradebook.h"
#include "grader/course/roster/people.h"

// In the order of their ids, which all differ:
//
//   [{"student", "id", "name", "roster_id", "roster": "matched" | "unmatched" | "ambiguous" |
//   null}]
//
// "student" is the number in the tables. The id is the one under which they first handed in.
json_t *list_students(Gradebook *book);

typedef struct {
  json_t *students; // as above
  json_t *by_number;
  json_t *by_label; // arrays of them, under each id and name in lower case
  People people;
} StudentFinder;

StudentFinder finder_begin(Gradebook *book);
void finder_end(StudentFinder *finder);

// The one whom the user means by an id, a login or a name; or NULL with the cause in `error`.
json_t *student_meant(const StudentFinder *finder, const char *query, Text *error);
