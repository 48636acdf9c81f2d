// Each student's grades as they now stand.
#pragma once

#include "grader/course/gradebook/gradebook.h"

// Calls `visit` with each student of list_students, one in memory at a time. The student's "labs"
// has an entry for each of `labs` (from gradebook_labs), with:
//
//   lab, title, verdict, points, max_points
//   state       "graded", "missing", "ambiguous", "unreadable" or "pending". A graded entry is a
//               whole result (result/result.h); in the others the verdict repeats the state, and
//               the points are null unless the instructor has set them.
//   intake      sentences about the files and the grade
//   handed_in   whether anything came that is, or may be, this student's work for the lab
//   unfinished  why the latest hand-in has no grade, through no fault of its own; or null
//   contested   why the grade may not be the last word; or null
//   awaits      what the instructor must still supply before it is final; or absent
//   hand_in     the one that stands, or null; docs/json.md has this and the course file's keys
//   record      all that has ever set the grade; see record.h
//
// The student also has a "total" (term.h).
//
// It stops when `visit` returns false. Returns whether it came to the end.
typedef bool StudentVisitor(json_t *student, void *context);
bool gradebook_visit(Gradebook *book, const json_t *labs, StudentVisitor *visit, void *context);

// A new array of all the students so visited.
json_t *gradebook_students(Gradebook *book, const json_t *labs);

// One student's entry for one lab, leaving aside work that only may be theirs.
json_t *standing_entry(Gradebook *book, const json_t *student, const char *lab);
