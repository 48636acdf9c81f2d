// What filling in a Canvas sheet and a Moodle sheet have in common: whose row is whose, and which
// cells may be written.
#pragma once

#include "grader/course/gradebook/gradebook.h"
#include "grader/course/roster/roster.h"
#include "grader/os/hash.h"

typedef struct {
  const char *column; // the heading to put the grades under, or NULL to find it
  double out_of;      // the maximum to scale to, or 0 for the sheet's own
  bool zeroes_missing, overwrites;
  bool has_named_labs;
  bool is_total; // the course's, in place of any lab
} SheetOptions;

typedef struct {
  Gradebook *book; // a copy, since the sheet serves as its roster
  const Roster *sheet;
  const SheetOptions *options;
  const json_t *labs; // to export, from gradebook_labs
  Hash hash;          // of the sheet

  json_t *students;  // as gradebook_visit gives them
  json_t *placed;    // for each of the sheet's people, one of those or null
  json_t *doubted;   // the sheet's people who may own work that has no row
  json_t *questions; // see questions.h

  json_t *uploads; // set to what was written, for record_uploads
  Text remarks;    // set to what the instructor should know before uploading
} SheetFilling;

// Give it the first four fields. Returns false with the cause in `error`. Call filling_end either
// way.
bool filling_begin(SheetFilling *filling, Text *error);
void filling_end(SheetFilling *filling);

// One column of the sheet, on its way to being filled with the sum of some labs.
typedef struct {
  StringList labs;
  size_t index;
  const char *heading;
  json_t *own;   // what gpulab last wrote there, under each row's id
  json_t *cells; // what it writes now
  bool zeroes_missing;
} SheetColumn;

// `lab` is NULL for all that are being exported. `heading` must outlast the column.
SheetColumn column_begin(SheetFilling *filling, const char *lab, size_t index, const char *heading);
void column_end(SheetFilling *filling, SheetColumn *column);

// The most that anyone could have in the column's labs; 0 if no one has a grade.
double column_points(const SheetFilling *filling, const SheetColumn *column);

// A person's grade, scaled to `out_of` and written as the cell `model` writes numbers. NULL if
// there is none, or if the cell holds something that was entered on the platform. The caller frees
// it.
char *grade_cell(SheetFilling *filling, SheetColumn *column, size_t person, double out_of,
                 const char *model);

// Whether the person's cell is blank or as gpulab left it. If so, it is taken to hold `value` now.
bool claim_cell(const SheetFilling *filling, SheetColumn *column, size_t person, const char *value);

const StringList *row_of(const SheetFilling *filling, size_t person);
void remark_on(SheetFilling *filling, size_t person, const char *format, ...) PRINTF_LIKE(3);
