// A gradebook, as gradebook_read gives it, in the forms that other programs take.
#pragma once

#include "grader/course/gradebook/entry.h"
#include "grader/course/roster/roster.h"

// A row for each student and lab.
void export_csv(Text *text, const json_t *book);

// A suite for each student, and a case for each lab.
void export_junit(Text *text, const json_t *book);

typedef struct {
  const char *column; // the heading to put the total under, or NULL to work it out
  bool zeroes_missing;
  Text remarks; // set to what the instructor should know before uploading
} SheetOptions;

// Both fill in the instructor's own export. They return false with the cause in `error`.
bool export_canvas(Text *text, const json_t *book, Roster *sheet, SheetOptions *options,
                   Text *error);
bool export_moodle(Text *text, const json_t *book, Roster *sheet, SheetOptions *options,
                   Text *error);
