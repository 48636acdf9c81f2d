#include "grader/course/gradebook/students.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/course/gradebook/enrolment.h"
#include "grader/course/gradebook/entry.h"
#include "grader/course/intake/names.h"
#include "grader/course/roster/match.h"
#include "grader/result/result.h"

// Two people may have one id: Moodle's participant 11 is someone else in the next assignment.
// Whoever had it first keeps it.
static void add_student(json_t *by_id, json_int_t number, const char *id, const json_t *known_as,
                        const char *roster) {
  const char *name = text_at(known_as, "name");
  bool is_person = json_object_get(known_as, "keys") != NULL;
  char *unique = copy_string(*id ? id : name);
  for (int count = 1; json_object_get(by_id, unique); count++) {
    free(unique);
    unique = count == 1 && *id && *name && strcmp(id, name) != 0
                 ? format_string("%s (%s)", id, name)
                 : format_string("%s (%d)", *id ? id : name, count + 1);
  }
  json_object_set_new(by_id, unique,
                      json_pack("{sI ss ss ss? ss?}", "student", number, "id", unique, "name",
                                *name ? name : id, "roster_id",
                                is_person ? text_at(known_as, "id") : NULL, "roster",
                                is_person ? "matched"
                                : *roster ? roster
                                          : NULL));
  free(unique);
}

static void add_owners(Gradebook *book, json_t *by_id, json_t *people) {
  json_t *rows = gradebook_query(
      book,
      "SELECT student, min(hand_in), roster, json_extract(details, '$.id') AS id, sender FROM "
      "owners"
      " JOIN students USING (student) WHERE json_extract(details, '$.is_dismissed') IS NOT 1"
      " GROUP BY student ORDER BY 2",
      "[]");
  size_t index;
  json_t *row;
  json_array_foreach (rows, index, row) {
    RowKey key = row_key(integer_at(row, "student"));
    const json_t *person = json_object_get(people, key.text);
    const json_t *known_as = person ? person : gradebook_json(book, row, "sender");
    add_student(by_id, integer_at(row, "student"),
                text_at(is_set_at(row, "id") ? row : known_as, "id"), known_as,
                text_at(row, "roster"));
    json_object_del(people, key.text);
  }
  json_decref(rows);
}

static void add_absent(Gradebook *book, json_t *by_id, const json_t *people) {
  json_t *rows = gradebook_query(
      book,
      "WITH latest AS (SELECT value FROM settings WHERE name = 'enrolled' ORDER BY rowid DESC "
      "LIMIT 1)"
      " SELECT listed.value AS student FROM latest, json_each(latest.value) AS listed"
      " UNION SELECT student FROM adjustments"
      " UNION SELECT student FROM people WHERE NOT EXISTS (SELECT 1 FROM latest)",
      "[]");
  for (size_t i = 0; i < json_array_size(rows); i++) {
    json_int_t number = integer_at(json_array_get(rows, i), "student");
    const json_t *person = json_object_get(people, row_key(number).text);
    if (person && !is_set_at(person, "made_up"))
      add_student(by_id, number, text_at(person, "id"), person, "");
  }
  json_decref(rows);
}

static int by_student_id(const void *left, const void *right) {
  return strcmp(text_at(*(json_t *const *)left, "id"), text_at(*(json_t *const *)right, "id"));
}

json_t *list_students(Gradebook *book) {
  json_t *all = stored_people(book), *people = people_by_number(all), *by_id = json_object();
  add_owners(book, by_id, people);
  add_absent(book, by_id, people);
  json_t **sorted = allocate(json_object_size(by_id), sizeof(json_t *)), *student;
  size_t count = 0;
  const char *id;
  json_object_foreach (by_id, id, student) sorted[count++] = student;
  qsort(sorted, count, sizeof(json_t *), by_student_id);
  json_t *students = json_array();
  for (size_t i = 0; i < count; i++) json_array_append(students, sorted[i]);
  free(sorted);
  json_decref(by_id);
  json_decref(people);
  json_decref(all);
  return students;
}

StudentFinder finder_begin(Gradebook *book) {
  json_t *students = list_students(book), *people = stored_people(book), *student;
  StudentFinder finder = {students, people_by_number(students), json_object(),
                          people_index(people)};
  size_t index;
  json_array_foreach (students, index, student) {
    Label whole = student_label(student);
    const char *labels[] = {text_at(student, "id"), text_at(student, "name"), whole.text};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
      char *key = id_folded(labels[i]);
      if (!json_object_get(finder.by_label, key))
        json_object_set_new(finder.by_label, key, json_array());
      add_person(json_object_get(finder.by_label, key), student);
      free(key);
    }
  }
  json_decref(people);
  return finder;
}

void finder_end(StudentFinder *finder) {
  json_decref(finder->students);
  json_decref(finder->by_number);
  json_decref(finder->by_label);
  people_free(&finder->people);
}

json_t *student_meant(const StudentFinder *finder, const char *query, Text *error) {
  char *key = id_folded(query);
  json_t *fitting = json_array(), *called = people_called(&finder->people, query), *person;
  add_people(fitting, json_object_get(finder->by_label, key));
  size_t index;
  // One who has left the roster without handing anything in is known, but not listed.
  json_array_foreach (called, index, person) {
    json_t *listed =
        json_object_get(finder->by_number, row_key(integer_at(person, "student")).text);
    if (listed || (json_array_size(called) == 1 && json_array_size(fitting) == 0))
      add_person(fitting, listed ? listed : person);
  }
  json_t *student = json_array_size(fitting) == 1 ? json_array_get(fitting, 0) : NULL;
  if (!student)
    text_append(error,
                json_array_size(fitting) ? "\"%s\" may be any of these; give one in full:"
                                         : "the gradebook has no student \"%s\"",
                query);
  for (size_t i = 0; i < json_array_size(fitting) && !student; i++)
    text_append(error, "\n  %s", student_label(json_array_get(fitting, i)).text);
  json_decref(called);
  json_decref(fitting);
  free(key);
  return student;
}
