// A sheet for Canvas's gradebook import. Canvas takes a blank cell for an order to erase, and
// leaves alone what has no row or column. So this has only the columns that say who is who, the
// assignments that are filled in, and the students who get a grade.
#pragma once

#include "grader/course/export/sheet.h"

// Returns false with the cause in `error`.
bool export_canvas(Text *text, SheetFilling *filling, Text *error);
