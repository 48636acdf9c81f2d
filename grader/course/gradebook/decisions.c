#include "grader/course/gradebook/decisions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "grader/course/gradebook/adjustments.h"
#include "grader/course/gradebook/course_file.h"
#include "grader/course/gradebook/entry.h"
#include "grader/course/gradebook/labs.h"
#include "grader/course/gradebook/standing.h"
#include "grader/course/intake/names.h"
#include "grader/course/intake/times.h"
#include "grader/course/roster/table.h"
#include "grader/os/user_text.h"
#include "grader/result/result.h"

enum { MAX_DECISIONS_BYTES = 16 << 20 };

const char *const DECISION_KINDS[] = {"undo",   "restore", "file",    "handed-in", "written",
                                      "points", "excuse",  "comment", NULL};

bool is_a_change(const json_t *decision) {
  for (const char *const *kind = DECISION_KINDS; *kind; kind++)
    if (json_object_get(decision, *kind)) return true;
  return false;
}

static size_t count_headings(const StringList *row, const void *context) {
  (void)context;
  return find_column(row, "student") != NO_COLUMN && find_column(row, "lab") != NO_COLUMN;
}

// A column that is misspelt would otherwise be passed over in silence.
static const char *key_of_heading(const char *heading) {
  static const char *const OTHERS[] = {"student", "lab", "why", "name", NULL};
  const char *found = NULL;
  for (const char *const *key = DECISION_KINDS; *key; key++)
    if (is_one_of(heading, strcmp(*key, "handed-in") == 0 ? "handedin" : *key)) found = *key;
  for (const char *const *key = OTHERS; *key; key++)
    if (is_one_of(heading, *key)) found = *key;
  return found;
}

static json_t *decision_in(const Table *table, size_t header, size_t row, Text *cause) {
  json_t *decision = json_pack("{sI}", "line", (json_int_t)table->lines[row]);
  for (size_t i = 0; i < table->rows[row].count && cause->length == 0; i++) {
    const char *heading = cell_at(&table->rows[header], i), *key = key_of_heading(heading);
    char *cell = trimmed_copy(table->rows[row].items[i]);
    bool is_declined = key && is_one_of(key, "excuse undo") && is_one_of(cell, "no false 0");
    if (*cell && !key)
      text_append(cause, "line %zu has a cell under \"%s\", which is no adjustment",
                  table->lines[row], heading);
    if (*cell && key && !is_declined)
      json_object_set_new(decision, key, json_string(cell + (*cell == '\'')));
    free(cell);
  }
  return decision;
}

json_t *decisions_read(const char *path, Text *error) {
  Text text = {0}, cause = {0};
  Table table = {0};
  size_t header = 0;
  json_t *decisions = json_array();
  if (read_user_names(path, MAX_DECISIONS_BYTES, &text, &cause))
    table_read(&table, &header, text_string(&text), count_headings, NULL,
               "the columns Student and Lab", &cause);
  for (size_t row = header + 1; row < table.count && cause.length == 0; row++) {
    json_t *decision = decision_in(&table, header, row, &cause);
    if (is_a_change(decision)) json_array_append(decisions, decision);
    json_decref(decision);
  }
  if (cause.length > 0) text_append(error, "cannot use %s: %s", path, cause.bytes);
  table_free(&table);
  text_free(&cause);
  text_free(&text);
  if (error->length == 0) return decisions;
  json_decref(decisions);
  return NULL;
}

// The entry's own maximum; or, where it has none, what the lab was last graded out of.
static double maximum_for(Gradebook *book, const json_t *lab, const json_t *entry) {
  if (is_set_at(entry, "max_points")) return number_at(entry, "max_points");
  json_t *grade = gradebook_row(book,
                                "SELECT result, points FROM hand_ins JOIN grades USING (hand_in)"
                                " JOIN results USING (result) WHERE lab = ? AND is_grade"
                                " ORDER BY grade DESC LIMIT 1",
                                "[s]", text_at(lab, "lab"));
  json_t *result = grade ? result_of_grade(book, grade) : NULL;
  double most = number_at(result, "max_points");
  for (Part part = 0; part < PART_COUNT && !grade; part++)
    most += number_at(json_object_get(lab, "points"), PART_NAMES[part]);
  json_decref(result);
  json_decref(grade);
  return most + number_at(lab_rules(book->course, text_at(lab, "lab")), "written");
}

static json_t *points_value(const char *text, double most, Text *error) {
  double points = cell_number(text);
  if (points >= 0 && points <= most)
    return json_pack("{so so}", "points", json_of_number(points), "max_points",
                     json_of_number(most));
  text_append(error, "the points are a number from 0 to %g, not \"%s\"", most, text);
  return NULL;
}

static json_t *restore_value(const json_t *entry, const char *text, Text *error) {
  json_int_t number = is_all_digits(text) ? strtoll(text, NULL, 10) : 0;
  if (number && row_numbered(json_object_get(entry, "record"), "grade", number))
    return json_pack("{sI}", "grade", number);
  text_append(error, "the student has had no grade numbered \"%s\" for this lab", text);
  return NULL;
}

// Choices for a lab's other files are kept, since only one file is undecided at a time.
static json_t *file_value(const LabRecord *record, const char *path, Text *error) {
  const json_t *latest = json_array_get(record->hand_ins, 0),
               *details = json_object_get(latest, "details");
  const json_t *undecided = json_object_get(details, "undecided");
  json_t *candidates = json_object_get(undecided, "candidates"), *hash;
  const json_t *earlier = json_object_get(adjustment_in_force(record, "file"), "value");
  if (!undecided && strcmp(text_at(earlier, "path"), path) == 0) return json_deep_copy(earlier);
  if (json_object_get(candidates, path)) {
    json_t *chosen =
        json_pack("{sO}", text_at(undecided, "wanted"), json_object_get(candidates, path));
    json_object_update_missing(chosen, json_object_get(details, "chosen"));
    return json_pack("{ss ss so}", "path", path, "files", text_at(details, "files"), "chosen",
                     chosen);
  }
  text_append(error,
              undecided ? "the hand-in has no source file \"%s\". It has:"
                        : "there is no file to choose, so not \"%s\"",
              path);
  json_object_foreach (candidates, path, hash) text_append(error, "\n  %s", path);
  return NULL;
}

// What the decision is about.
typedef struct {
  Gradebook *book;
  const json_t *lab, *entry;
  const LabRecord *record;
} DecisionSubject;

static json_t *value_of(const DecisionSubject *subject, const char *kind, const char *text,
                        Text *error) {
  const json_t *rules = lab_rules(subject->book->course, text_at(subject->lab, "lab"));
  if (strcmp(kind, "points") == 0)
    return points_value(text, maximum_for(subject->book, subject->lab, subject->entry), error);
  if (strcmp(kind, "restore") == 0) return restore_value(subject->entry, text, error);
  if (strcmp(kind, "file") == 0) return file_value(subject->record, text, error);
  if (strcmp(kind, "comment") == 0) return json_pack("{ss}", "text", text);
  if (strcmp(kind, "written") == 0 && number_at(rules, "written") > 0)
    return points_value(text, number_at(rules, "written"), error);
  if (strcmp(kind, "handed-in") == 0 && !isnan(parse_time(text, "UTC")))
    return json_pack("{ss}", "time", text);
  if (is_one_of(kind, "excuse undo") && is_one_of(text, "yes true 1 x")) return json_object();
  text_append(error,
              strcmp(kind, "written") == 0
                  ? "the course file gives the lab no written points, so not \"%s\""
              : strcmp(kind, "handed-in") == 0
                  ? "the time is one such as 2026-10-01 23:59, not \"%s\""
                  : "expected yes or no, not \"%s\"",
              text);
  return NULL;
}

static void render_line(Text *text, const json_t *line) {
  const json_t *value = json_object_get(line, "value");
  text_append(text, "  %s  ", text_at(line, "time"));
  if (is_set_at(line, "grade")) {
    text_append(text, "grade %d: %s (%s), through %s%s%s\n", (int)integer_at(line, "grade"),
                grade_label(line).text, text_at(line, "verdict"), text_at(line, "why"),
                is_set_at(line, "download") ? ", from " : "", text_at(line, "download"));
    return;
  }
  text_append(text, "%s", text_at(line, "adjustment"));
  if (is_set_at(value, "grade")) text_append(text, " grade %d", (int)integer_at(value, "grade"));
  if (is_set_at(value, "points")) text_append(text, " %s", grade_label(value).text);
  const char *detail = text_at(value, is_set_at(value, "path")   ? "path"
                                      : is_set_at(value, "time") ? "time"
                                                                 : "text");
  text_append(text, "%s%s%s%s\n", *detail ? " " : "", detail, *text_at(line, "why") ? ": " : "",
              text_at(line, "why"));
}

static void change(Gradebook *book, const json_t *decision, const char *kind, const json_t *student,
                   const json_t *lab, Text *error) {
  LabRecord record = record_read(book, integer_at(student, "student"), text_at(lab, "lab"));
  json_t *entry = standing_entry(book, student, text_at(lab, "lab"));
  char *why = clean_name(text_at(decision, "why")), *text = clean_name(text_at(decision, kind));
  json_t *value = value_of(&(DecisionSubject){book, lab, entry, &record}, kind, text, error);
  const json_t *in_force = adjustment_in_force(&record, kind);
  bool holds_already =
      json_equal(json_object_get(in_force, "value"), value) && strcmp(kind, "undo") != 0 &&
      strcmp(kind, "restore") != 0 &&
      integer_at(in_force, "run") > integer_at(json_array_get(record.hand_ins, 0), "run");
  if (value && !*why && is_one_of(kind, "points excuse restore undo"))
    text_append(error, "that needs its reason: --why TEXT");
  else if (value && !holds_already)
    record_adjustment(book, integer_at(student, "student"), text_at(lab, "lab"), kind,
                      json_incref(value), why);
  json_decref(value);
  free(text);
  free(why);
  json_decref(entry);
  record_free(&record);
}

bool decide(Gradebook *book, const StudentFinder *finder, const json_t *decision, Text *report,
            Text *error) {
  json_t *labs = gradebook_labs(book), *lab = lab_meant(labs, text_at(decision, "lab"), error);
  const json_t *student = lab ? student_meant(finder, text_at(decision, "student"), error) : NULL;
  if (student && json_object_get(decision, "points") && json_object_get(decision, "excuse"))
    text_append(error, "give points or an excuse, not both");
  for (const char *const *kind = DECISION_KINDS; *kind && error->length == 0; kind++)
    if (json_object_get(decision, *kind)) change(book, decision, *kind, student, lab, error);
  if (error->length == 0) {
    json_t *entry = standing_entry(book, student, text_at(lab, "lab")), *line;
    text_append(report, "%s, %s: %s\n", student_label(student).text, text_at(lab, "lab"),
                grade_label(entry).text);
    size_t index;
    json_array_foreach (json_object_get(entry, "record"), index, line)
      if (!json_object_get(decision, "line")) render_line(report, line);
    if (json_object_get(decision, "file") &&
        !is_set_at(json_object_get(entry, "hand_in"), "source"))
      text_append(report, "  Run `gpulab class` on that download again to grade the file.\n");
    json_decref(entry);
  }
  json_decref(labs);
  return error->length == 0;
}
