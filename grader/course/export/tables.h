// The exports that need nothing but the gradebook.
#pragma once

#include "grader/course/gradebook/entry.h"
#include "grader/course/gradebook/gradebook.h"

// {"format", "seed", "labs", "students"}, for those `labs` (from gradebook_labs).
json_t *export_whole(Gradebook *book, const json_t *labs);

// From that: a row for each student and lab.
void export_csv(Text *text, const json_t *book);

// From that: a suite for each student, and a case for each lab.
void export_junit(Text *text, const json_t *book);

// From that: a row for each student, with each lab's percentage and the total.
void export_totals(Text *text, const json_t *book);
