#include "grader/course/export/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "grader/course/export/uploads.h"
#include "grader/course/gradebook/course.h"
#include "grader/course/gradebook/enrolment.h"
#include "grader/course/gradebook/entry.h"
#include "grader/course/gradebook/labs.h"
#include "grader/course/gradebook/links.h"
#include "grader/course/gradebook/questions.h"
#include "grader/course/gradebook/record.h"
#include "grader/course/gradebook/standing.h"
#include "grader/course/intake/names.h"
#include "grader/result/result.h"

const StringList *row_of(const SheetFilling *filling, size_t person) {
  return &filling->sheet->table.rows[filling->sheet->rows[person]];
}

void remark_on(SheetFilling *filling, size_t person, const char *format, ...) {
  text_append(&filling->remarks,
              "%s: ", student_label(json_array_get(filling->sheet->people, person)).text);
  va_list arguments;
  va_start(arguments, format);
  text_append_list(&filling->remarks, format, arguments);
  va_end(arguments);
  text_append(&filling->remarks, "\n");
}

static StringList names_of(const json_t *labs) {
  StringList names = {0};
  for (size_t i = 0; i < json_array_size(labs); i++)
    list_add(&names, text_at(json_array_get(labs, i), "lab"));
  return names;
}

// A worksheet that numbers a known person anew is another assignment's.
static bool is_right_worksheet(const json_t *before, const json_t *enrolled, const StringList *labs,
                               Text *error) {
  json_t *known = people_by_number(before), *person;
  size_t index;
  json_array_foreach (enrolled, index, person) {
    const json_t *stored = json_object_get(known, row_key(integer_at(person, "student")).text);
    const char *number = text_at(person, "participant");
    bool has_other = false, has_same = false;
    for (size_t i = 0; i < labs->count && *number; i++) {
      const char *stored_number = text_at(participant_in(stored, labs->items[i]), "number");
      has_same |= strcmp(stored_number, number) == 0;
      has_other |= *stored_number && strcmp(stored_number, number) != 0;
    }
    if (has_other && !has_same && error->length == 0)
      text_append(error, "the worksheet is another assignment's: %s has another number in %s",
                  student_label(person).text, labs->items[0]);
  }
  json_decref(known);
  return error->length == 0;
}

static bool has_handed_in(const json_t *student) {
  const json_t *entries = json_object_get(student, "labs");
  for (size_t i = 0; i < json_array_size(entries); i++)
    if (is_set_at(json_array_get(entries, i), "handed_in")) return true;
  return false;
}

// Someone from an earlier roster has no row. They may have left, or be there with a changed id.
static void leave_out(SheetFilling *filling, const People *on_sheet, const json_t *student) {
  text_append(&filling->remarks, "%s: left out, as no row of the sheet is theirs\n",
              student_label(student).text);
  add_people(filling->doubted, people_find(on_sheet, BY_NAME, text_at(student, "name")));
  add_people(filling->doubted, people_find(on_sheet, BY_KEY, text_at(student, "roster_id")));
}

static void place_students(SheetFilling *filling, const People *on_sheet) {
  json_t *by_number = people_by_number(filling->students), *item;
  size_t index;
  json_array_foreach (on_sheet->all, index, item) {
    RowKey key = row_key(integer_at(item, "student"));
    json_t *student = json_object_get(by_number, key.text);
    json_array_append(filling->placed, student ? student : json_null());
    json_object_del(by_number, key.text);
  }
  const char *number;
  json_object_foreach (by_number, number, item)
    if (is_set_at(item, "roster_id") && has_handed_in(item)) leave_out(filling, on_sheet, item);
  json_decref(by_number);
  json_array_foreach (filling->questions, index, item) {
    if (!lab_called(filling->labs, text_at(item, "lab"))) continue;
    text_append(&filling->remarks, is_set_at(item, "lacks_members") ? "" : "Left out: ");
    render_question(&filling->remarks, item);
  }
}

bool filling_begin(SheetFilling *filling, Text *error) {
  Gradebook *book = filling->book;
  Hasher hasher = hash_begin();
  hash_string(&hasher, filling->sheet->text);
  filling->hash = hash_end(&hasher);
  filling->placed = json_array();
  filling->doubted = json_array();
  filling->uploads = json_array();

  // The total goes into an assignment of its own, whose numbers say nothing about any lab's.
  StringList labs = names_of(filling->options->is_total ? NULL : filling->labs);
  gradebook_begin(book, "export");
  enrol_stored_roster(book);
  json_t *before = stored_people(book), *enrolled = enrol_roster(book, filling->sheet, &labs, "");
  bool has_course = course_find_students(book, error);
  course_form_groups(book, enrolled);
  People on_sheet = people_index(enrolled);
  if (has_course && link_hand_ins(book, &(Linking){.people = &on_sheet}, error))
    course_find_students(book, error);
  gradebook_commit(book);

  filling->students = gradebook_students(book, filling->labs);
  filling->questions = open_questions(book, filling->students);
  place_students(filling, &on_sheet);
  bool is_good = is_right_worksheet(before, enrolled, &labs, error);
  people_free(&on_sheet);
  json_decref(enrolled);
  json_decref(before);
  list_free(&labs);
  return is_good;
}

void filling_end(SheetFilling *filling) {
  json_decref(filling->students);
  json_decref(filling->placed);
  json_decref(filling->doubted);
  json_decref(filling->questions);
  json_decref(filling->uploads);
  text_free(&filling->remarks);
}

static char *joined_labs(const SheetFilling *filling, const SheetColumn *column) {
  Text joined = {0};
  if (filling->options->is_total) return format_string("total");
  for (size_t i = 0; i < column->labs.count; i++)
    text_append(&joined, i ? " %s" : "%s", column->labs.items[i]);
  return text_release(&joined);
}

SheetColumn column_begin(SheetFilling *filling, const char *lab, size_t index,
                         const char *heading) {
  SheetColumn column = {.index = index,
                        .heading = heading,
                        .cells = json_object(),
                        .zeroes_missing = filling->options->zeroes_missing};
  if (lab)
    list_add(&column.labs, lab);
  else
    column.labs = names_of(filling->labs);
  char *labs = joined_labs(filling, &column);
  column.own = own_cells(filling->book, filling->hash.hex, labs, heading);
  free(labs);
  // Work whose owners are not all known may be anyone's who seems to have none.
  for (size_t i = 0; i < json_array_size(filling->questions); i++)
    if (list_contains(&column.labs, text_at(json_array_get(filling->questions, i), "lab")))
      column.zeroes_missing = false;
  return column;
}

void column_end(SheetFilling *filling, SheetColumn *column) {
  char *labs = joined_labs(filling, column);
  json_array_append_new(filling->uploads,
                        json_pack("{ss ss ss so}", "sheet", filling->hash.hex, "labs", labs,
                                  "heading", column->heading, "cells", column->cells));
  free(labs);
  json_decref(column->own);
  list_free(&column->labs);
}

static const json_t *entry_for(const json_t *student, const char *lab) {
  return lab_called(json_object_get(student, "labs"), lab);
}

static double lab_points(const SheetFilling *filling, const char *lab) {
  double most = 0;
  for (size_t i = 0; i < json_array_size(filling->students); i++)
    most =
        fmax(most, number_at(entry_for(json_array_get(filling->students, i), lab), "max_points"));
  return most;
}

double column_points(const SheetFilling *filling, const SheetColumn *column) {
  double points = 0;
  for (size_t i = 0; i < column->labs.count; i++)
    points += lab_points(filling, column->labs.items[i]);
  return points;
}

// Moodle's worksheet says who has handed in, which a download from before then does not.
static const char *why_no_zero(const SheetFilling *filling, const SheetColumn *column,
                               size_t person) {
  const json_t *student = json_array_get(filling->placed, person);
  char *status = name_folded(
      cell_at(row_of(filling, person), roster_column(filling->sheet, "status statut estado")));
  bool is_submitted = filling->sheet->is_moodle &&
                      (starts_with(status, "submitted") || starts_with(status, "draft") ||
                       starts_with(status, "remis") || starts_with(status, "enviado") ||
                       starts_with(status, "zurbewertung"));
  free(status);
  if (is_submitted) return "the worksheet shows a hand-in that was not graded";
  bool is_doubted = row_numbered(filling->doubted, "student", integer_at(student, "student"));
  return !column->zeroes_missing || is_doubted ? "work that is not matched may be theirs" : NULL;
}

static double total_share(SheetFilling *filling, const SheetColumn *column, size_t person) {
  const json_t *student = json_array_get(filling->placed, person),
               *total = json_object_get(student, "total");
  const char *held = !is_set_at(total, "percent")       ? "some lab has no final grade"
                     : number_at(total, "missing") == 0 ? NULL
                     : filling->options->zeroes_missing
                         ? why_no_zero(filling, column, person)
                         : "a lab is missing; --zero-missing counts it as 0";
  if (held && total) remark_on(filling, person, "left as found, as %s", held);
  return held ? NAN : number_at(total, "percent") / 100;
}

static size_t count_excused(const SheetFilling *filling, const SheetColumn *column, size_t person) {
  size_t excused = 0;
  for (size_t i = 0; i < column->labs.count; i++)
    excused += is_set_at(entry_for(json_array_get(filling->placed, person), column->labs.items[i]),
                         "excused");
  return excused;
}

// The share of the possible points, or NAN if there is none to give.
static double earned_share(SheetFilling *filling, const SheetColumn *column, size_t person) {
  const json_t *student = json_array_get(filling->placed, person);
  double earned = 0, possible = 0;
  size_t missing = 0;
  const char *held = NULL;
  for (size_t i = 0; i < column->labs.count && !held; i++) {
    const json_t *entry = entry_for(student, column->labs.items[i]);
    if (is_set_at(entry, "excused")) continue;
    held = why_not_final(entry);
    missing += !is_set_at(entry, "points");
    earned += number_at(entry, "points");
    possible += number_at(entry, "max_points");
    if (!is_set_at(entry, "points") && column->labs.count > 1)
      possible += lab_points(filling, column->labs.items[i]);
    if (!held && json_array_size(json_object_get(entry, "review")) > 0)
      remark_on(filling, person, "%s is flagged for review", column->labs.items[i]);
  }
  if (!held && missing > 0 && filling->options->zeroes_missing)
    held = why_no_zero(filling, column, person);
  else if (!held && missing > 0 && missing < column->labs.count)
    held = "one of the labs is missing; --zero-missing counts it as 0";
  if (held) remark_on(filling, person, "left as found, as %s", held);
  if (held || json_is_null(student) || (missing > 0 && !filling->options->zeroes_missing))
    return NAN;
  return possible > 0 ? earned / possible : 0;
}

// The platform may give a number back in another form, and a comment wrapped in HTML.
static bool says_the_same(const char *cell, const char *value) {
  if (!isnan(cell_number(value))) return fabs(cell_number(cell) - cell_number(value)) < 0.005;
  Text plain = {0};
  for (const char *at = cell; *at; at++)
    if (*at == '<' && strchr(at, '>'))
      at = strchr(at, '>');
    else
      text_append_bytes(&plain, at, 1);
  char *found = name_folded(text_string(&plain)), *written = name_folded(value);
  bool is_same = strcmp(found, written) == 0;
  free(written);
  free(found);
  text_free(&plain);
  return is_same;
}

bool claim_cell(const SheetFilling *filling, SheetColumn *column, size_t person,
                const char *value) {
  const char *id = text_at(json_array_get(filling->sheet->people, person), "id");
  char *cell = trimmed_copy(cell_at(row_of(filling, person), column->index));
  bool is_free = !*cell ||
                 (is_set_at(column->own, id) && says_the_same(cell, text_at(column->own, id))) ||
                 (filling->options->overwrites && !isnan(cell_number(cell)));
  if (is_free) json_object_set_new(column->cells, id, json_string(value));
  free(cell);
  return is_free;
}

char *grade_cell(SheetFilling *filling, SheetColumn *column, size_t person, double out_of,
                 const char *model) {
  bool is_excused = count_excused(filling, column, person) == column->labs.count;
  if (is_excused && filling->sheet->is_moodle) {
    remark_on(filling, person, "left as found, as Moodle cannot be told of an excuse");
    return NULL;
  }
  double share = is_excused ? 0
                            : (filling->options->is_total ? total_share
                                                          : earned_share)(filling, column, person);
  if (isnan(share)) return NULL;
  char *grade = is_excused ? format_string("EX") : format_string("%.2f", share * out_of);
  const char *comma = strrchr(model, ','), *cell = cell_at(row_of(filling, person), column->index);
  if (comma && !strchr(comma, '.') && !is_excused) *strchr(grade, '.') = ',';
  if (claim_cell(filling, column, person, grade) || says_the_same(cell, grade)) return grade;
  char *clean = clean_name(cell);
  remark_on(filling, person, "\"%s\" was entered on the platform and stays; gpulab has %s", clean,
            grade);
  free(clean);
  free(grade);
  return NULL;
}
