#include "grader/course/export/uploads.h"

#include <string.h>

#include "common/base/memory.h"
#include "grader/result/result.h"

void record_uploads(Gradebook *book, const json_t *uploads) {
  for (size_t i = 0; i < json_array_size(uploads); i++) {
    const json_t *upload = json_array_get(uploads, i);
    gradebook_run(book, "INSERT INTO uploads VALUES (?, ?, ?, ?, ?)", "[IsssO]", book->run,
                  text_at(upload, "sheet"), text_at(upload, "labs"), text_at(upload, "heading"),
                  json_object_get(upload, "cells"));
  }
}

const char *assignment_number(const char *heading) {
  const char *bracket = strrchr(heading, '(');
  size_t digits = bracket ? strspn(bracket + 1, "0123456789") : 0;
  if (digits == 0 || strcmp(bracket + 1 + digits, ")") != 0) return NULL;
  return bracket - (bracket > heading && bracket[-1] == ' ');
}

bool is_same_heading(const char *earlier, const char *heading) {
  const char *earlier_number = assignment_number(earlier), *number = assignment_number(heading);
  if (!number) return strcmp(earlier, heading) == 0;
  if (earlier_number) return strcmp(earlier_number, number) == 0;
  return starts_with(heading, earlier) && heading + strlen(earlier) == number;
}

json_t *own_cells(Gradebook *book, const char *sheet, const char *labs, const char *heading) {
  json_t *rows = gradebook_query(
      book, "SELECT heading, cells FROM uploads WHERE labs = ? AND sheet != ? ORDER BY rowid",
      "[ss]", labs, sheet);
  json_t *cells = json_object(), *row;
  size_t index;
  json_array_foreach (rows, index, row)
    if (is_same_heading(text_at(row, "heading"), heading))
      json_object_update(cells, gradebook_json(book, row, "cells"));
  json_decref(rows);
  return cells;
}

char *last_heading(Gradebook *book, const char *labs) {
  json_t *row = gradebook_row(
      book, "SELECT heading FROM uploads WHERE labs = ? ORDER BY rowid DESC", "[s]", labs);
  char *heading = copy_string(text_at(row, "heading"));
  json_decref(row);
  return heading;
}

bool is_stored_sheet_outdated(Gradebook *book, const char *lab) {
  json_t *row = gradebook_row(
      book,
      "SELECT 1 FROM uploads WHERE (instr(labs, ?1) OR labs = 'total')"
      " AND run > (SELECT max(run) FROM settings WHERE name = 'roster')"
      " AND run < (SELECT max(run) FROM (SELECT run FROM adjustments WHERE lab = ?1 UNION ALL"
      "  SELECT grades.run FROM grades JOIN hand_ins USING (hand_in) WHERE lab = ?1))",
      "[s]", lab);
  json_decref(row);
  return row != NULL;
}
