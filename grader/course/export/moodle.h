// Moodle's grading worksheet, cut down to the students who get a grade.
#pragma once

#include "grader/course/export/sheet.h"

// Returns false with the cause in `error`.
bool export_moodle(Text *text, SheetFilling *filling, Text *error);
