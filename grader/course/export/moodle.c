// Moodle's grading worksheet, with the grades filled in and every other cell as it was.
#include "grader/course/export/sheet.h"
#include "grader/render/markup.h"
#include "grader/render/terminal/feedback.h"

// Moodle may show a comment as HTML.
static void fill_comment(StringList *row, size_t column, const json_t *student) {
  const json_t *entries = json_object_get(student, "labs");
  Text headings = {0}, comment = {0};
  for (size_t i = 0; i < json_array_size(entries); i++)
    render_heading(&headings, json_array_get(entries, i), &PLAIN_PALETTE);
  if (headings.length > 0) headings.bytes[--headings.length] = '\0';
  append_markup_text(&comment, text_string(&headings));
  set_cell(row, column, text_string(&comment));
  text_free(&comment);
  text_free(&headings);
}

bool export_moodle(Text *text, const json_t *book, Roster *sheet, SheetOptions *options,
                   Text *error) {
  const char *heading = options->column ? options->column : "Grade";
  size_t grade = roster_column(sheet, heading),
         comments = roster_column(sheet, "Feedback comments");
  if (grade == NO_COLUMN) {
    text_append(error,
                "the sheet has no column \"%s\". It must be Moodle's grading worksheet; in "
                "another language, name the column with --column",
                heading);
    return false;
  }
  size_t most = roster_column(sheet, "Maximum Grade");
  if (most == NO_COLUMN && options->column) most = grade + 1; // its place in any language
  Filling filling = filling_begin(book, sheet, options);
  append_csv_row(text, &sheet->table.rows[sheet->header], sheet->table.separator);
  for (size_t person = 0; person < sheet->count; person++) {
    StringList *row = &sheet->table.rows[sheet->people[person].row];
    bool is_filled = fill_grade(&filling, person, ALL_LABS, grade, cell_at(row, most));
    if (is_filled && comments != NO_COLUMN && !*cell_at(row, comments))
      fill_comment(row, comments, filling.students[person]);
    append_csv_row(text, row, sheet->table.separator);
  }
  filling_end(&filling);
  return true;
}
