// What gpulab has put into a platform's cells. It may replace those values, and no others.
#pragma once

#include "grader/course/gradebook/gradebook.h"

// `uploads` is [{"sheet", "labs", "heading", "cells"}]: the hash of the sheet that was filled in,
// the labs with spaces between, and the values under their rows' ids.
void record_uploads(Gradebook *book, const json_t *uploads);

// The value last written to each row of that column. Exports of this very sheet are left out, since
// it cannot show them.
json_t *own_cells(Gradebook *book, const char *sheet, const char *labs, const char *heading);

// The heading that these labs last went under, or "". The caller frees it.
char *last_heading(Gradebook *book, const char *labs);

// Whether two headings mean one column: Canvas's assignment keeps its number when it is renamed,
// and a new one gets a number.
bool is_same_heading(const char *earlier, const char *heading);

// The " (5531)" at the end of a Canvas assignment's heading, or NULL.
const char *assignment_number(const char *heading);

// Whether the stored roster has been filled in once and grades have been set since. It then cannot
// show what is on the platform.
bool is_stored_sheet_outdated(Gradebook *book, const char *lab);
