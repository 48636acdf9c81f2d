#include "grader/course/gradebook/decisions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "grader/course/gradebook/adjustments.h"
#include "grader/course/gradebook/entry.h"
#include "grader/course/gradebook/labs.h"
#include "grader/course/gradebook/standing.h"
#include "grader/course/gradebook/students.h"
#include "grader/course/intake/names.h"
#include "grader/course/roster/table.h"
#include "grader/result/result.h"

bool is_a_change(const Decision *decision) { return decision->points || decision->restore; }

Decider decider_begin(Gradebook *book) {
  return (Decider){book, gradebook_labs(book), list_students(book)};
}

void decider_end(Decider *decider) {
  json_decref(decider->labs);
  json_decref(decider->students);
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
  return most;
}

static json_t *points_value(Gradebook *book, const json_t *lab, const json_t *entry,
                            const char *text, Text *error) {
  double points = cell_number(text), most = maximum_for(book, lab, entry);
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

static void render_record(Text *text, const json_t *student, const json_t *entry) {
  text_append(text, "%s, %s: %s\n", student_label(student).text, text_at(entry, "lab"),
              grade_label(entry).text);
  size_t index;
  const json_t *line;
  json_array_foreach (json_object_get(entry, "record"), index, line) {
    const json_t *value = json_object_get(line, "value");
    text_append(text, "  %s  ", text_at(line, "time"));
    if (is_set_at(line, "grade"))
      text_append(text, "grade %d: %s (%s), through %s%s%s\n", (int)integer_at(line, "grade"),
                  grade_label(line).text, text_at(line, "verdict"), text_at(line, "why"),
                  is_set_at(line, "download") ? ", from " : "", text_at(line, "download"));
    else if (is_set_at(value, "grade"))
      text_append(text, "grade %d restored: %s\n", (int)integer_at(value, "grade"),
                  text_at(line, "why"));
    else
      text_append(text, "set to %s: %s\n", grade_label(value).text, text_at(line, "why"));
  }
}

static void change(Gradebook *book, const Decision *decision, const json_t *student,
                   const json_t *lab, Text *error) {
  json_t *entry = standing_entry(book, student, lab), *value = NULL;
  char *why = clean_name(decision->why ? decision->why : "");
  if (!*why)
    text_append(error, "a change needs its reason: --why TEXT");
  else if (decision->points && decision->restore)
    text_append(error, "give --points or --restore, not both");
  else if (decision->points)
    value = points_value(book, lab, entry, decision->points, error);
  else
    value = restore_value(entry, decision->restore, error);
  if (value)
    record_adjustment(book, integer_at(student, "student"), text_at(lab, "lab"),
                      decision->points ? "points" : "restore", value, why);
  free(why);
  json_decref(entry);
}

bool decide(Decider *decider, const Decision *decision, Text *report, Text *error) {
  const json_t *lab = lab_meant(decider->labs, decision->lab, error);
  const json_t *student =
      lab ? student_meant(decider->book, decider->students, decision->student, error) : NULL;
  if (student && is_a_change(decision)) change(decider->book, decision, student, lab, error);
  if (error->length > 0) return false;
  json_t *entry = standing_entry(decider->book, student, lab);
  render_record(report, student, entry);
  json_decref(entry);
  return true;
}
