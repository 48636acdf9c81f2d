// A sheet for Canvas's gradebook import. It has the columns that say who is who and those that we
// fill in, but no other assignment, whose grades may have changed since the export.
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/course/export/sheet.h"
#include "grader/course/intake/names.h"
#include "grader/result/result.h"

// An assignment's heading ends in its id: "Lab 2 (5531)".
static bool is_assignment(const char *heading) {
  const char *bracket = strrchr(heading, '(');
  return bracket && strspn(bracket + 1, "0123456789") + 2 == strlen(bracket) && bracket[1] != ')';
}

static char *folded_title(const char *heading) {
  char *title = copy_string(heading);
  if (is_assignment(title)) *strrchr(title, '(') = '\0';
  char *folded = name_folded(title);
  free(title);
  return folded;
}

// "SAXPY" has the name of 03-saxpy, and "Lab 3" has its number.
static bool names_lab(const char *heading, const char *lab, bool by_number) {
  char *title = folded_title(heading), *word = name_folded(lab + strspn(lab, "0123456789"));
  const char *number = strstr(title, "lab");
  bool is_named = by_number
                      ? number && strtol(number + strlen("lab"), NULL, 10) == strtol(lab, NULL, 10)
                      : strstr(title, word) != NULL;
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

typedef enum { BY_TITLE, BY_NAME, BY_NUMBER, BY_BEING_THE_ONLY } Clue;

// Returns how many assignments fit, and sets `column` to one of them.
static size_t find_assignment(const StringList *header, Clue clue, const char *name,
                              size_t *column) {
  size_t count = 0;
  for (size_t i = 0; i < header->count; i++) {
    const char *heading = header->items[i];
    bool fits = clue == BY_TITLE            ? is_titled(heading, name)
                : clue == BY_BEING_THE_ONLY ? true
                                            : names_lab(heading, name, clue == BY_NUMBER);
    if (!fits || !is_assignment(heading)) continue;
    *column = i;
    count++;
  }
  return count;
}

typedef struct {
  Filling filling;
  StringList *header, *points_row;
  size_t *kept; // the columns to write
  size_t kept_count;
} Canvas;

static size_t add_assignment(Canvas *canvas, const char *title, int lab) {
  size_t column = canvas->header->count;
  list_add(canvas->header, title);
  char *points = format_string("%.2f", filling_points(&canvas->filling, lab));
  if (canvas->points_row) set_cell(canvas->points_row, column, points);
  free(points);
  return column;
}

// Returns NO_COLUMN with the cause in `error`.
static size_t choose_column(Canvas *canvas, const char *name, int lab, Text *error) {
  size_t column = NO_COLUMN, count = 0;
  if (lab == ALL_LABS) count = find_assignment(canvas->header, BY_TITLE, name, &column);
  for (Clue clue = BY_NAME; lab != ALL_LABS && clue <= BY_NUMBER && count == 0; clue++)
    count = find_assignment(canvas->header, clue, name, &column);
  for (size_t i = 0; i < canvas->kept_count; i++) count += canvas->kept[i] == column;
  if (count > 1 || (count == 0 && lab == ALL_LABS)) {
    text_append(
        error,
        "%s assignment of the sheet fits \"%s\". Name one with --column, and the lab with --lab:",
        count ? "more than one" : "no", name);
    for (size_t i = 0; i < canvas->header->count; i++)
      if (is_assignment(canvas->header->items[i]))
        text_append(error, "\n  %s", canvas->header->items[i]);
    return NO_COLUMN;
  }
  bool is_only_lab = json_array_size(json_object_get(canvas->filling.book, "labs")) == 1;
  if (count == 0 && is_only_lab)
    count = find_assignment(canvas->header, BY_BEING_THE_ONLY, name, &column);
  return count == 1 ? column : add_assignment(canvas, name, lab);
}

static bool fill_column(Canvas *canvas, const char *name, int lab, Text *error) {
  size_t column = choose_column(canvas, name, lab, error);
  if (column == NO_COLUMN) return false;
  *APPEND(canvas->kept, canvas->kept_count) = column;
  const char *out_of = canvas->points_row ? cell_at(canvas->points_row, column) : "";
  const char *heading = canvas->header->items[column];
  text_append(&canvas->filling.options->remarks, "%s goes into \"%s\"%s%s%s.\n",
              lab == ALL_LABS ? "The total" : name, heading,
              is_assignment(heading) ? "" : ", a new assignment", *out_of ? ", out of " : "",
              out_of);
  for (size_t person = 0; person < canvas->filling.sheet->count; person++)
    fill_grade(&canvas->filling, person, lab, column, out_of);
  return true;
}

static void append_row(Text *text, const Canvas *canvas, const StringList *row) {
  StringList kept = {0};
  for (size_t i = 0; i < canvas->kept_count; i++) list_add(&kept, cell_at(row, canvas->kept[i]));
  if (row == canvas->points_row) set_cell(&kept, 0, "    Points Possible");
  append_csv_row(text, &kept, canvas->filling.sheet->table.separator);
  list_free(&kept);
}

bool export_canvas(Text *text, const json_t *book, Roster *sheet, SheetOptions *options,
                   Text *error) {
  size_t section = roster_column(sheet, "Section");
  if (section == NO_COLUMN || roster_column(sheet, "ID") == NO_COLUMN) {
    text_append(error, "the sheet lacks the ID and Section columns of a Canvas gradebook export");
    return false;
  }
  Canvas canvas = {.filling = filling_begin(book, sheet, options),
                   .header = &sheet->table.rows[sheet->header],
                   .points_row = roster_points_row(sheet)};
  for (size_t column = 0; column <= section; column++)
    *APPEND(canvas.kept, canvas.kept_count) = column;
  const json_t *labs = json_object_get(book, "labs");
  bool is_good = !options->column || fill_column(&canvas, options->column, ALL_LABS, error);
  for (size_t i = 0; i < json_array_size(labs) && !options->column && is_good; i++)
    is_good = fill_column(&canvas, text_at(json_array_get(labs, i), "lab"), (int)i, error);
  append_row(text, &canvas, canvas.header);
  if (canvas.points_row) append_row(text, &canvas, canvas.points_row);
  for (size_t i = 0; i < sheet->count; i++)
    append_row(text, &canvas, &sheet->table.rows[sheet->people[i].row]);
  filling_end(&canvas.filling);
  free(canvas.kept);
  return is_good;
}
