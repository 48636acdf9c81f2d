#include "grader/course/export/moodle.h"

#include <stdlib.h>

#include "grader/course/intake/names.h"
#include "grader/render/markup.h"
#include "grader/render/terminal/feedback.h"
#include "grader/result/result.h"

// Folded, in English, French, Spanish and German.
static const char GRADE_HEADINGS[] = "grade note calificacion bewertung";
static const char MAXIMUM_HEADINGS[] = "maximumgrade notemaximale calificacionmaxima bestwertung";
static const char SCALE_HEADINGS[] = "scale bareme escala skala";
static const char COMMENT_HEADINGS[] = "feedbackcomments feedbackparcommentaires "
                                       "comentariosderetroalimentacion feedbackalskommentar";

// Moodle may show a comment as HTML. The caller frees it.
static char *comment_for(const json_t *student) {
  const json_t *entries = json_object_get(student, "labs");
  Text headings = {0}, comment = {0};
  for (size_t i = 0; i < json_array_size(entries); i++) {
    const json_t *entry = json_array_get(entries, i);
    render_heading(&headings, entry, &PLAIN_PALETTE);
    if (is_set_at(entry, "comment")) text_append(&headings, "%s\n", text_at(entry, "comment"));
  }
  if (headings.length > 0) headings.bytes[--headings.length] = '\0';
  append_markup_text(&comment, text_string(&headings));
  text_free(&headings);
  return text_release(&comment);
}

static bool append_row(Text *text, SheetFilling *filling, SheetColumn *grades,
                       SheetColumn *comments, size_t person, Text *error) {
  const char *maximum =
      cell_at(row_of(filling, person), roster_column(filling->sheet, MAXIMUM_HEADINGS));
  double out_of = filling->options->out_of > 0 ? filling->options->out_of : cell_number(maximum);
  if (!(out_of > 0)) {
    text_append(error, "line %zu of the worksheet has no Maximum Grade; give it with --out-of",
                filling->sheet->table.lines[filling->sheet->rows[person]]);
    return false;
  }
  char *grade = grade_cell(filling, grades, person, out_of, maximum);
  if (!grade) return true;
  StringList row = {0};
  list_add_all(&row, row_of(filling, person));
  set_cell(&row, grades->index, grade);
  char *comment = comment_for(json_array_get(filling->placed, person));
  if (comments->index != NO_COLUMN && claim_cell(filling, comments, person, comment))
    set_cell(&row, comments->index, comment);
  if (is_one_of(cell_at(&row, roster_column(filling->sheet, "gradecanbechanged")), "no"))
    remark_on(filling, person, "Moodle has locked this grade, and will skip it");
  append_csv_row(text, &row, filling->sheet->table.separator);
  free(comment);
  list_free(&row);
  free(grade);
  return true;
}

static size_t find_grade_column(const SheetFilling *filling, Text *error) {
  const Roster *sheet = filling->sheet;
  char *given = filling->options->column ? name_folded(filling->options->column) : NULL;
  size_t column = roster_column(sheet, given ? given : GRADE_HEADINGS);
  free(given);
  if (column == NO_COLUMN)
    text_append(error,
                "the sheet has no column \"%s\". It must be Moodle's grading worksheet; in another "
                "language, name the column with --column",
                filling->options->column ? filling->options->column : "Grade");
  else if (roster_column(sheet, SCALE_HEADINGS) != NO_COLUMN)
    text_append(error, "the assignment is graded on a scale, and Moodle drops any number that is "
                       "uploaded to it. Grade it in points");
  else if (json_array_size(filling->labs) > 1 && !filling->options->has_named_labs &&
           !filling->options->is_total)
    text_append(error,
                "the gradebook has several labs; name with --lab each that this worksheet is for");
  return error->length == 0 ? column : NO_COLUMN;
}

bool export_moodle(Text *text, SheetFilling *filling, Text *error) {
  const Roster *sheet = filling->sheet;
  size_t column = find_grade_column(filling, error);
  if (column == NO_COLUMN) return false;
  SheetColumn grades = column_begin(filling, NULL, column, "Grade");
  SheetColumn comments =
      column_begin(filling, NULL, roster_column(sheet, COMMENT_HEADINGS), "Feedback comments");
  append_csv_row(text, &sheet->table.rows[sheet->header], sheet->table.separator);
  bool is_good = true;
  for (size_t person = 0; person < json_array_size(sheet->people) && is_good; person++)
    is_good = append_row(text, filling, &grades, &comments, person, error);
  column_end(filling, &comments);
  column_end(filling, &grades);
  return is_good;
}
