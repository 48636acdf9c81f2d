#include "grader/course/gradebook/record.h"

#include "grader/course/gradebook/rescale.h"
#include "grader/result/result.h"

static void parse_column(Gradebook *book, json_t *rows, const char *column) {
  for (size_t i = 0; i < json_array_size(rows); i++)
    gradebook_json(book, json_array_get(rows, i), column);
}

LabRecord record_read(Gradebook *book, json_int_t student, const char *lab) {
  LabRecord record;
  // Within one download, changed work comes before a starter, and then what the instructor settled.
  record.hand_ins = gradebook_query(
      book,
      "SELECT hand_in, hand_ins.run, time, state, source, notes, hand_ins.details,"
      " owners.details AS link FROM owners JOIN hand_ins USING (hand_in)"
      " JOIN runs ON runs.run = hand_ins.run"
      " WHERE student = ? AND lab = ? AND json_extract(link, '$.is_dismissed') IS NOT 1"
      " ORDER BY state = 'missing', hand_ins.run DESC, json_extract(link, '$.is_settled') DESC,"
      " json_extract(hand_ins.details, '$.is_starter'), source IS NULL",
      "[Is]", student, lab);
  record.grades = gradebook_query(
      book,
      "SELECT grade, grades.run, time, hand_in, result, is_grade, points, why FROM owners"
      " JOIN hand_ins USING (hand_in) JOIN grades USING (hand_in) JOIN results USING (result)"
      " JOIN runs ON runs.run = grades.run WHERE student = ? AND lab = ?"
      " AND json_extract(owners.details, '$.is_withheld') IS NOT 1 ORDER BY grade",
      "[Is]", student, lab);
  // What was decided for a sender stays with their work when a roster says who they are.
  record.adjustments = gradebook_query(
      book,
      "SELECT run, time, kind, value, why FROM adjustments JOIN runs USING (run) WHERE lab = ?2"
      " AND adjustments.student IN (SELECT ?1 UNION SELECT links.student FROM owners JOIN links "
      "USING (hand_in)"
      "  JOIN students ON students.student = links.student"
      "  WHERE owners.student = ?1 AND key IS NOT NULL) ORDER BY adjustment",
      "[Is]", student, lab);
  parse_column(book, record.hand_ins, "notes");
  parse_column(book, record.hand_ins, "details");
  parse_column(book, record.hand_ins, "link");
  parse_column(book, record.adjustments, "value");
  return record;
}

void record_free(LabRecord *record) {
  json_decref(record->hand_ins);
  json_decref(record->grades);
  json_decref(record->adjustments);
}

json_t *row_numbered(const json_t *rows, const char *column, json_int_t number) {
  for (size_t i = 0; i < json_array_size(rows); i++)
    if (integer_at(json_array_get(rows, i), column) == number) return json_array_get(rows, i);
  return NULL;
}

json_t *result_of_grade(Gradebook *book, json_t *grade) {
  json_t *row = gradebook_row(book, "SELECT json FROM results WHERE result = ?", "[I]",
                              integer_at(grade, "result"));
  json_t *result = json_incref(gradebook_json(book, row, "json"));
  json_decref(row);
  rescale_result(result, gradebook_json(book, grade, "points"));
  return result ? result : json_object();
}

static json_t *describe_grade(Gradebook *book, const LabRecord *record, json_t *grade) {
  const json_t *hand_in = row_numbered(record->hand_ins, "hand_in", integer_at(grade, "hand_in"));
  json_t *result = result_of_grade(book, grade);
  const char *time = text_at(json_object_get(result, "graded"), "time");
  bool is_migrated = !json_object_get(json_object_get(hand_in, "details"), "download") &&
                     integer_at(grade, "run") == integer_at(hand_in, "run");
  json_t *line = json_pack(
      "{sI sI ss ss ss sO? sO? sO? ss}", "run", integer_at(grade, "run"), "grade",
      integer_at(grade, "grade"), "time", is_migrated && *time ? time : text_at(grade, "time"),
      "why", text_at(grade, "why"), "verdict", text_at(result, "verdict"), "points",
      json_object_get(result, "points"), "max_points", json_object_get(result, "max_points"),
      "download", json_object_get(json_object_get(hand_in, "details"), "download"), "source",
      text_at(hand_in, "source"));
  json_decref(result);
  return line;
}

json_t *record_describe(Gradebook *book, const LabRecord *record) {
  json_t *lines = json_array();
  for (size_t grades = 0, adjustments = 0;;) {
    json_t *grade = json_array_get(record->grades, grades);
    json_t *adjustment = json_array_get(record->adjustments, adjustments);
    if (!grade && !adjustment) return lines;
    if (grade && (!adjustment || integer_at(grade, "run") <= integer_at(adjustment, "run"))) {
      if (integer_at(grade, "is_grade"))
        json_array_append_new(lines, describe_grade(book, record, grade));
      grades++;
    } else {
      json_array_append_new(
          lines, json_pack("{ss ss ss sO?}", "adjustment", text_at(adjustment, "kind"), "time",
                           text_at(adjustment, "time"), "why", text_at(adjustment, "why"), "value",
                           json_object_get(adjustment, "value")));
      adjustments++;
    }
  }
}
