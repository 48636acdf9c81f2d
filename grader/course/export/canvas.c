#include "grader/course/export/canvas.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/course/export/uploads.h"
#include "grader/course/gradebook/course_file.h"
#include "grader/course/intake/names.h"
#include "grader/result/result.h"

// In the order that Canvas's import wants them.
static const char *const IDENTITY_HEADINGS[] = {
    "student",    "lastname",      "firstname",   "id",     "sisuserid",
    "sisloginid", "integrationid", "rootaccount", "section"};

typedef struct {
  SheetFilling *filling;
  const StringList *header, *points_row;
  StringList headings, points; // of the upload
  StringList *rows;            // of the upload, for each person
  size_t *grade_counts;        // likewise
  size_t identity_count;
} CanvasSheet;

static char *folded_title(const char *heading) {
  const char *number = assignment_number(heading);
  char *title =
      format_string("%.*s", (int)(number ? (size_t)(number - heading) : strlen(heading)), heading);
  char *folded = name_folded(title);
  free(title);
  return folded;
}

// Only the lab's own names will do, alone or together: "Lab 3", "SAXPY", "Lab 03: SAXPY".
static bool names_lab(const char *heading, const json_t *lab) {
  const char *name = text_at(lab, "lab");
  char *title = folded_title(heading), *word = name_folded(name + strspn(name, "0123456789"));
  char *own_title = name_folded(text_at(lab, "title")),
       *digits = title + (starts_with(title, "lab") ? 3 : 0);
  char *rest;
  bool has_number = strtol(digits, &rest, 10) == strtol(name, NULL, 10) && rest > digits;
  if (!has_number) rest = title;
  bool is_named = strcmp(rest, word) == 0 || (*rest && strcmp(rest, own_title) == 0) ||
                  (has_number && digits > title && !*rest);
  free(own_title);
  free(word);
  free(title);
  return is_named;
}

static bool is_titled(const char *heading, const char *wanted) {
  char *title = folded_title(heading), *whole = name_folded(heading), *folded = name_folded(wanted);
  bool is_same = strcmp(title, folded) == 0 || strcmp(whole, folded) == 0;
  free(folded);
  free(whole);
  free(title);
  return is_same;
}

typedef enum { CLUE_GIVEN_TITLE, CLUE_EARLIER_HEADING, CLUE_LAB } Clue;

// Returns how many assignments fit, and sets `column` to one of them.
static size_t find_assignment(const CanvasSheet *canvas, Clue clue, const char *text,
                              const json_t *lab, size_t *column) {
  size_t count = 0;
  for (size_t i = 0; i < canvas->header->count; i++) {
    const char *heading = canvas->header->items[i];
    bool fits = clue == CLUE_GIVEN_TITLE       ? is_titled(heading, text)
                : clue == CLUE_EARLIER_HEADING ? *text && is_same_heading(text, heading)
                                               : names_lab(heading, lab);
    if (!fits || !assignment_number(heading)) continue;
    *column = i;
    count++;
  }
  return count;
}

static bool refuse_column(const CanvasSheet *canvas, size_t count, const char *name, Text *error) {
  text_append(
      error,
      "%s assignment of the sheet fits \"%s\". Name one with --column, and the lab with --lab:",
      count ? "more than one" : "no", name);
  for (size_t i = 0; i < canvas->header->count; i++)
    if (assignment_number(canvas->header->items[i]))
      text_append(error, "\n  %s", canvas->header->items[i]);
  return false;
}

// `lab` is NULL for the sum of all. With NO_COLUMN it goes into a new assignment.
static bool fill_column(CanvasSheet *canvas, const char *lab, size_t index, Text *error) {
  SheetFilling *filling = canvas->filling;
  const char *heading = index == NO_COLUMN ? lab : canvas->header->items[index];
  const char *possible = canvas->points_row ? cell_at(canvas->points_row, index) : "";
  if (list_contains(&canvas->headings, heading)) return refuse_column(canvas, 0, lab, error);
  SheetColumn column = column_begin(filling, lab, index, heading);
  double out_of = filling->options->out_of > 0 ? filling->options->out_of
                  : index == NO_COLUMN         ? column_points(filling, &column)
                                               : cell_number(possible);
  if (out_of > 0 || index == NO_COLUMN) {
    list_add(&canvas->headings, heading);
    list_add_format(&canvas->points, "%.2f", out_of);
    if (*possible) set_cell(&canvas->points, canvas->points.count - 1, possible);
    text_append(&filling->remarks, "%s goes into \"%s\"%s, out of %g.\n",
                lab                          ? lab
                : filling->options->is_total ? "The total"
                                             : "The sum",
                heading, index == NO_COLUMN ? ", a new assignment" : "", out_of);
  } else {
    text_append(error, "the sheet gives no Points Possible for \"%s\"; give them with --out-of",
                heading);
  }
  for (size_t person = 0; person < json_array_size(filling->placed) && !error->length; person++) {
    char *grade = grade_cell(filling, &column, person, out_of, possible);
    list_add(&canvas->rows[person], grade ? grade : cell_at(row_of(filling, person), index));
    canvas->grade_counts[person] += grade != NULL;
    free(grade);
  }
  column_end(filling, &column);
  return error->length == 0;
}

// Several labs are added up only if each was named.
static bool fill_given_column(CanvasSheet *canvas, Text *error) {
  const SheetFilling *filling = canvas->filling;
  size_t column = NO_COLUMN, fitting = 0, index;
  size_t count = find_assignment(canvas, CLUE_GIVEN_TITLE, filling->options->column, NULL, &column);
  if (count != 1) return refuse_column(canvas, count, filling->options->column, error);
  bool is_one_lab = json_array_size(filling->labs) == 1;
  if (filling->options->has_named_labs && !is_one_lab)
    return fill_column(canvas, NULL, column, error);
  const json_t *lab, *meant = NULL;
  json_array_foreach (filling->labs, index, lab) {
    const char *heading = canvas->header->items[column];
    const char *title = text_at(lab_rules(filling->book->course, text_at(lab, "lab")), "column");
    if (!is_one_lab && !(*title ? is_titled(heading, title) : names_lab(heading, lab))) continue;
    meant = lab;
    fitting++;
  }
  if (fitting == 1) return fill_column(canvas, text_at(meant, "lab"), column, error);
  text_append(error, "the gradebook has several labs; name with --lab each that goes into \"%s\"",
              canvas->header->items[column]);
  return false;
}

static bool fill_titled_column(CanvasSheet *canvas, const char *lab, const char *title,
                               Text *error) {
  size_t column = NO_COLUMN,
         count = find_assignment(canvas, CLUE_GIVEN_TITLE, title, NULL, &column);
  return count == 1 ? fill_column(canvas, lab, column, error)
                    : refuse_column(canvas, count, title, error);
}

static bool fill_total_column(CanvasSheet *canvas, Text *error) {
  const char *title = canvas->filling->options->column;
  if (!title) title = text_at(course_rules(canvas->filling->book->course), "total_column");
  if (!*title)
    text_append(error,
                "name the total's assignment with --column, or as total_column in the course file");
  return *title && fill_titled_column(canvas, NULL, title, error);
}

static bool fill_labs_column(CanvasSheet *canvas, const json_t *lab, Text *error) {
  const char *title =
      text_at(lab_rules(canvas->filling->book->course, text_at(lab, "lab")), "column");
  if (*title) return fill_titled_column(canvas, text_at(lab, "lab"), title, error);
  char *earlier = last_heading(canvas->filling->book, text_at(lab, "lab"));
  size_t column = NO_COLUMN;
  size_t count = find_assignment(canvas, CLUE_EARLIER_HEADING, earlier, NULL, &column);
  free(earlier);
  if (count == 0) count = find_assignment(canvas, CLUE_LAB, NULL, lab, &column);
  return count > 1 ? refuse_column(canvas, count, text_at(lab, "lab"), error)
                   : fill_column(canvas, text_at(lab, "lab"), column, error);
}

static void copy_identities(CanvasSheet *canvas) {
  const SheetFilling *filling = canvas->filling;
  for (size_t i = 0; i < COUNT_OF(IDENTITY_HEADINGS); i++) {
    size_t column = roster_column(filling->sheet, IDENTITY_HEADINGS[i]);
    if (column == NO_COLUMN) continue;
    list_add(&canvas->points, canvas->headings.count == 0 ? "    Points Possible" : "");
    list_add(&canvas->headings, canvas->header->items[column]);
    for (size_t person = 0; person < json_array_size(filling->placed); person++)
      list_add(&canvas->rows[person], cell_at(row_of(filling, person), column));
  }
  canvas->identity_count = canvas->headings.count;
}

static bool append_rows(Text *text, const CanvasSheet *canvas, Text *error) {
  const Roster *sheet = canvas->filling->sheet;
  append_csv_row(text, &canvas->headings, sheet->table.separator);
  append_csv_row(text, &canvas->points, sheet->table.separator);
  for (size_t person = 0; person < json_array_size(sheet->people); person++) {
    if (canvas->grade_counts[person] == 0) continue;
    const StringList *row = &canvas->rows[person];
    for (size_t i = canvas->identity_count; i < row->count && error->length == 0; i++)
      if (!*row->items[i])
        text_append(error,
                    "%s has no grade for \"%s\", and a blank cell would erase whatever Canvas has "
                    "there by now. Export one --lab at a time",
                    text_at(json_array_get(sheet->people, person), "name"),
                    canvas->headings.items[i]);
    append_csv_row(text, row, sheet->table.separator);
  }
  return error->length == 0;
}

bool export_canvas(Text *text, SheetFilling *filling, Text *error) {
  const Roster *sheet = filling->sheet;
  if (roster_column(sheet, "section") == NO_COLUMN || roster_column(sheet, "id") == NO_COLUMN) {
    text_append(error, "the sheet lacks the ID and Section columns of a Canvas gradebook export");
    return false;
  }
  size_t count = json_array_size(sheet->people);
  CanvasSheet canvas = {.filling = filling,
                        .header = &sheet->table.rows[sheet->header],
                        .points_row = roster_points_row(sheet),
                        .rows = allocate(count, sizeof(StringList)),
                        .grade_counts = allocate(count, sizeof(size_t))};
  copy_identities(&canvas);
  bool is_good = true;
  if (filling->options->is_total)
    is_good = fill_total_column(&canvas, error);
  else if (filling->options->column)
    is_good = fill_given_column(&canvas, error);
  else
    for (size_t i = 0; i < json_array_size(filling->labs) && is_good; i++)
      is_good = fill_labs_column(&canvas, json_array_get(filling->labs, i), error);
  is_good = is_good && append_rows(text, &canvas, error);
  for (size_t person = 0; person < count; person++) list_free(&canvas.rows[person]);
  free(canvas.rows);
  free(canvas.grade_counts);
  list_free(&canvas.points);
  list_free(&canvas.headings);
  return is_good;
}
