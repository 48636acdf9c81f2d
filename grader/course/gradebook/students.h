// The class as it is listed: everyone who owns a hand-in, and everyone on the latest roster.
#pragma once

#include "grader/course/gradebook/gradebook.h"

// In the order of their ids, which all differ:
//
//   [{"student", "id", "name", "roster_id", "roster": "matched" | "unmatched" | "ambiguous" |
//   null}]
//
// "student" is the number in the tables. The id is the one under which they first handed in.
json_t *list_students(Gradebook *book);

// The one whom the user means by an id, a login or a name; or NULL with the cause in `error`. It
// belongs to `students`.
json_t *student_meant(Gradebook *book, const json_t *students, const char *query, Text *error);
