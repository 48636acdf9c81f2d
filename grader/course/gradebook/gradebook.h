// A class's results, in DIR/gradebook.sqlite. Only `gpulab class` writes to it.
#pragma once

#include "grader/course/roster/roster.h"
#include "grader/result/history/database.h"

enum { GRADEBOOK_FORMAT = 1 };

// Returns NULL with the cause in `error`. Close it with sqlite3_close.
sqlite3 *gradebook_open(const char *folder, bool may_create, Text *error);

// Whether the folder holds a gradebook.
bool gradebook_exists(const char *folder);

// The labs, in course order: [{"lab", "title"}].
json_t *gradebook_labs(sqlite3 *gradebook, Text *error);

// Calls `visit` with each student in the order of their ids, one in memory at a time:
//
//   {"id", "name", "roster_id", "roster": "matched" | "unmatched" | "ambiguous" | null, "labs": []}
//
// "labs" has an entry for every lab, with "lab", "title", "verdict", "points", "max_points",
// "state" and "intake", which is a list of sentences about the files handed in. In the state
// "graded" the entry is a whole result (result/result.h). In the states "missing", "ambiguous",
// "unreadable" and "pending" the verdict repeats the state and the points are null.
//
// It stops when `visit` returns false, which must then leave the cause in `error`.
typedef bool StudentVisitor(json_t *student, void *context, Text *error);
bool gradebook_visit(sqlite3 *gradebook, StudentVisitor *visit, void *context, Text *error);

// All of the above at once: {"format", "seed", "labs", "students"}. Returns NULL with the cause in
// `error`.
json_t *gradebook_read(const char *folder, Text *error);

// The roster that the class was last graded with; it is left empty if there was none.
bool gradebook_roster(const char *folder, Roster *roster, Text *error);

// One of the run's settings: "seed" or "roster". Returns "" if it is not set, and NULL
// with the cause in `error`. The caller frees it.
char *gradebook_setting(sqlite3 *gradebook, const char *name, Text *error);
bool gradebook_set(sqlite3 *gradebook, const char *name, const char *value, Text *error);
