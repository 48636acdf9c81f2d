#include "grader/course/gradebook/labs.h"

#include <string.h>

#include "grader/course/gradebook/rescale.h"
#include "grader/lab/catalog.h"
#include "grader/result/result.h"

json_t *gradebook_labs(Gradebook *book) {
  json_t *labs = gradebook_query(
      book, "SELECT lab, title, version, points, is_closed FROM current_labs ORDER BY lab", "[]");
  for (size_t i = 0; i < json_array_size(labs); i++)
    gradebook_json(book, json_array_get(labs, i), "points");
  return labs;
}

json_t *lab_called(const json_t *labs, const char *name) {
  for (size_t i = 0; i < json_array_size(labs); i++)
    if (strcmp(text_at(json_array_get(labs, i), "lab"), name) == 0) return json_array_get(labs, i);
  return NULL;
}

json_t *lab_meant(const json_t *labs, const char *query, Text *error) {
  json_t *found = NULL, *lab;
  size_t index;
  json_array_foreach (labs, index, lab) {
    if (!lab_answers_to(text_at(lab, "lab"), query)) continue;
    if (found) {
      text_append(error, "\"%s\" may be %s or %s", query, text_at(found, "lab"),
                  text_at(lab, "lab"));
      return NULL;
    }
    found = lab;
  }
  if (!found) text_append(error, "the gradebook has no lab \"%s\"", query);
  return found;
}

static void rescale_grades(Gradebook *book, const char *lab, json_t *points) {
  json_t *rows = gradebook_query(
      book,
      "SELECT max(grade), hand_in, result, points, json_extract(json, '$.parts') AS parts"
      " FROM hand_ins JOIN grades USING (hand_in) JOIN results USING (result)"
      " WHERE lab = ? AND is_grade GROUP BY hand_in",
      "[s]", lab);
  size_t index;
  json_t *row;
  json_array_foreach (rows, index, row) {
    const json_t *before = gradebook_json(book, row, "points");
    if (before ? json_equal(before, points)
               : is_scaled_to(gradebook_json(book, row, "parts"), points))
      continue;
    gradebook_run(book, "INSERT INTO grades VALUES (NULL, ?, ?, ?, ?, 'a change of points')",
                  "[IIIO]", book->run, integer_at(row, "hand_in"), integer_at(row, "result"),
                  points);
  }
  json_decref(rows);
}

void record_lab(Gradebook *book, const Lab *lab, const char *version) {
  json_t *labs = gradebook_labs(book), *known = lab_called(labs, lab->name),
         *points = json_object();
  for (Part part = 0; part < PART_COUNT; part++)
    if (lab->points[part] > 0)
      json_object_set_new(points, PART_NAMES[part], json_of_number(lab->points[part]));
  bool has_same_points = json_equal(json_object_get(known, "points"), points);
  if (!has_same_points || strcmp(text_at(known, "version"), version) != 0 ||
      strcmp(text_at(known, "title"), lab->title) != 0)
    gradebook_run(book, "INSERT INTO labs VALUES (?, ?, ?, ?, ?, 0)", "[IsssO]", book->run,
                  lab->name, lab->title, version, points);
  if (!has_same_points) rescale_grades(book, lab->name, points);
  json_decref(points);
  json_decref(labs);
}

void record_closing(Gradebook *book, const char *lab, bool is_closed) {
  gradebook_run(book,
                "INSERT INTO labs SELECT ?1, lab, title, version, points, ?3 FROM current_labs"
                " WHERE lab = ?2 AND is_closed != ?3",
                "[Isb]", book->run, lab, is_closed);
}
