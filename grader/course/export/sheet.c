#include "grader/course/export/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/result/result.h"

static size_t lab_count(const Filling *filling) {
  return json_array_size(json_object_get(filling->book, "labs"));
}

static const json_t *entry_of(const json_t *student, size_t lab) {
  return json_array_get(json_object_get(student, "labs"), lab);
}

static void remark(Filling *filling, const json_t *student, const char *what) {
  text_append(&filling->options->remarks, "%s: %s\n", student_label(student).text, what);
}

static bool has_handed_in(const Filling *filling, const json_t *student) {
  for (size_t lab = 0; lab < lab_count(filling); lab++)
    if (!is_in_state(entry_of(student, lab), "missing")) return true;
  return false;
}

// The sheet may not be the roster that the class was graded with, so that roster's id comes second.
static Match find_person(const Roster *sheet, const json_t *student, size_t *person) {
  const char *name = text_at(student, "name");
  Match match = roster_match(sheet, text_at(student, "id"), name, person);
  if (match != MATCH_ONE && *text_at(student, "roster_id"))
    match = roster_match(sheet, text_at(student, "roster_id"), name, person);
  return match;
}

static void place_students(Filling *filling) {
  const json_t *students = json_object_get(filling->book, "students");
  for (size_t i = 0; i < json_array_size(students); i++) {
    const json_t *student = json_array_get(students, i);
    size_t person = 0;
    if (!has_handed_in(filling, student)) continue;
    if (find_person(filling->sheet, student, &person) != MATCH_ONE) {
      remark(filling, student, "left out, as no one row of the sheet is theirs");
    } else if (filling->students[person]) {
      remark(filling, student, "left out, with another hand-in of the same person");
      filling->students[person] = json_null();
    } else {
      filling->students[person] = student;
    }
    for (size_t lab = 0; lab < lab_count(filling); lab++)
      if (is_set_at(entry_of(student, lab), "points"))
        filling->lab_points[lab] =
            fmax(filling->lab_points[lab], possible_points(entry_of(student, lab)));
  }
}

Filling filling_begin(const json_t *book, Roster *sheet, SheetOptions *options) {
  Filling filling = {book, sheet, options, allocate(sheet->count, sizeof(json_t *)), NULL};
  filling.lab_points = allocate(lab_count(&filling), sizeof(double));
  place_students(&filling);
  return filling;
}

void filling_end(Filling *filling) {
  free(filling->students);
  free(filling->lab_points);
}

double filling_points(const Filling *filling, int lab) {
  double points = 0;
  for (size_t i = 0; i < lab_count(filling); i++)
    if (lab == ALL_LABS || (size_t)lab == i) points += filling->lab_points[i];
  return points;
}

// The last point or comma is the decimal mark. Returns 0 if there is no number.
static double read_number(const char *cell, char *mark) {
  const char *point = strrchr(cell, '.'), *comma = strrchr(cell, ',');
  const char *last = !point || (comma && comma > point) ? comma : point;
  *mark = last ? *last : '.';
  Text plain = {0};
  for (const char *at = cell; *at; at++)
    if (at == last || !strchr(".,", *at)) text_append(&plain, "%c", at == last ? '.' : *at);
  double number = strtod(text_string(&plain), NULL);
  text_free(&plain);
  return isfinite(number) ? number : 0;
}

// The share of the possible points, or NAN if there is none to give.
static double earned_share(Filling *filling, const json_t *student, int lab) {
  double earned = 0, possible = 0;
  bool has_grade = filling->options->zeroes_missing;
  for (size_t i = 0; i < lab_count(filling); i++) {
    const json_t *entry = entry_of(student, i);
    if (lab != ALL_LABS && (size_t)lab != i) continue;
    bool is_graded = is_set_at(entry, "points");
    if (entry && !is_graded && !is_in_state(entry, "missing")) {
      remark(filling, student, "left as found, as there is no grade yet");
      return NAN;
    }
    if (json_array_size(json_object_get(entry, "review")) > 0)
      remark(filling, student, "filled in, but flagged for review");
    has_grade |= is_graded;
    earned += number_at(entry, "points");
    possible += is_graded ? possible_points(entry) : filling->lab_points[i];
  }
  return has_grade && possible > 0 ? earned / possible : NAN;
}

bool fill_grade(Filling *filling, size_t person, int lab, size_t column, const char *out_of) {
  const json_t *student = filling->students[person];
  const Enrolled *enrolled = &filling->sheet->people[person];
  StringList *row = &filling->sheet->table.rows[enrolled->row];
  if (json_is_null(student) || (!student && enrolled->is_made_up)) return false;
  if (strcasecmp(cell_at(row, column), "EX") == 0) {
    if (student) remark(filling, student, "left as found, as excused");
    return false;
  }
  double share = earned_share(filling, student, lab);
  if (isnan(share)) return false;
  char mark;
  double most = read_number(out_of, &mark);
  char *grade = format_string("%.2f", share * (most > 0 ? most : filling_points(filling, lab)));
  grade[strlen(grade) - strlen(".00")] = mark;
  set_cell(row, column, grade);
  free(grade);
  return true;
}
