#include "grader/course/gradebook/enrolment.h"

#include <stdlib.h>
#include <string.h>

#include "grader/course/intake/names.h"
#include "grader/course/roster/people.h"
#include "grader/result/result.h"

json_t *stored_people(Gradebook *book) {
  json_t *rows = gradebook_query(book,
                                 "SELECT student, person FROM people WHERE rowid IN"
                                 " (SELECT max(rowid) FROM people GROUP BY student)",
                                 "[]");
  json_t *people = json_array(), *row;
  size_t index;
  json_array_foreach (rows, index, row) {
    json_t *person = gradebook_json(book, row, "person");
    json_object_set(person, "student", json_object_get(row, "student"));
    json_array_append(people, person);
  }
  json_decref(rows);
  return people;
}

json_t *people_by_number(const json_t *people) {
  json_t *by_number = json_object(), *person;
  size_t index;
  json_array_foreach (people, index, person)
    json_object_set(by_number, row_key(integer_at(person, "student")).text, person);
  return by_number;
}

void stored_roster(Gradebook *book, Roster *roster) {
  *roster = (Roster){0};
  char *text = gradebook_setting(book, "roster");
  Text cause = {0};
  char *columns = gradebook_setting(book, "roster_columns");
  if (*text && !roster_parse(roster, text, columns, &cause)) roster_free(roster);
  free(columns);
  text_free(&cause);
  free(text);
}

// The assignment that a Moodle worksheet is for.
typedef struct {
  const StringList *labs;
  const char *scope;
} Assignment;

// Without names, the same number means the same person only in the same assignment.
static bool has_same_number(const json_t *stored, const json_t *person, Assignment assignment) {
  bool are_named = *text_at(stored, "name") && *text_at(person, "name");
  size_t index;
  const json_t *known;
  json_array_foreach (json_object_get(stored, "participants"), index, known) {
    const char *scope = text_at(known, "scope");
    bool is_same_assignment = list_contains(assignment.labs, text_at(known, "lab")) &&
                              (!*scope || !*assignment.scope || !strcmp(scope, assignment.scope));
    if (strcmp(text_at(known, "number"), text_at(person, "participant")) == 0 &&
        (are_named || is_same_assignment))
      return true;
  }
  return false;
}

static bool has_key(const json_t *keys, const json_t *wanted) {
  const char *heading;
  json_t *key;
  json_object_foreach ((json_t *)keys, heading, key)
    if (json_equal(key, wanted)) return true;
  return false;
}

// How much speaks for their being one person; 0 if too little does. An id alone is too little, as
// two lists may both count from 1, and a name alone is too little where an id differs.
static size_t likeness(const json_t *stored, const json_t *person, Assignment assignment) {
  const json_t *stored_keys = json_object_get(stored, "keys");
  size_t shared = has_same_number(stored, person, assignment);
  bool has_other_id = *text_at(stored, "participant") && *text_at(person, "participant");
  const char *heading;
  json_t *key;
  json_object_foreach (json_object_get(person, "keys"), heading, key) {
    const json_t *counterpart = json_object_get(stored_keys, heading);
    if (counterpart && strcmp(heading, "canvas") == 0)
      return json_equal(counterpart, key) ? SIZE_MAX : 0;
    has_other_id |= counterpart != NULL;
    shared += has_key(stored_keys, key);
  }
  bool agree = names_agree(text_at(stored, "name"), text_at(person, "name"));
  if (shared + agree >= 2) return 2 * shared + agree;
  return agree && !has_other_id;
}

// NULL unless one stored person fits better than all others.
static json_t *find_stored(const People *known, const json_t *person, Assignment assignment) {
  json_t *tried = json_array(), *key, *best = NULL;
  const char *heading;
  json_object_foreach (json_object_get(person, "keys"), heading, key)
    json_array_extend(tried, people_find(known, BY_KEY, json_string_value(key)));
  json_array_extend(tried, people_find(known, BY_NAME, text_at(person, "name")));
  size_t by_key_or_name = json_array_size(tried), most = 0;
  json_array_extend(tried, people_find(known, BY_PARTICIPANT, text_at(person, "participant")));
  for (size_t i = 0; i < json_array_size(tried); i++) {
    json_t *stored = json_array_get(tried, i);
    size_t score = likeness(stored, person, assignment);
    if (i >= by_key_or_name && score == 1) continue;
    if (score > most || (score == most && stored != best)) best = score > most ? stored : NULL;
    if (score > most) most = score;
  }
  json_decref(tried);
  return best;
}

// What earlier rosters said of the person stays, where this one is silent.
static json_t *updated(const json_t *stored, const json_t *person, Assignment assignment) {
  json_t *merged = json_deep_copy(person), *keys = json_object_get(merged, "keys");
  json_object_update_missing(keys, json_object_get(stored, "keys"));
  if (!*text_at(person, "name"))
    json_object_set_new(merged, "name", json_string(text_at(stored, "name")));
  if (!*text_at(person, "group") && !*text_at(person, "participant"))
    json_object_set_new(merged, "group", json_string(text_at(stored, "group")));
  json_t *participants = json_array();
  json_array_extend(participants, json_object_get(stored, "participants"));
  json_object_set_new(merged, "participants", participants);
  const char *number = text_at(person, "participant");
  for (size_t i = 0; i < assignment.labs->count && *number; i++) {
    const char *lab = assignment.labs->items[i];
    if (strcmp(text_at(participant_in(merged, lab), "number"), number) != 0)
      json_array_append_new(participants, json_pack("{ss ss ss}", "lab", lab, "number", number,
                                                    "scope", assignment.scope));
  }
  return merged;
}

json_t *enrol_roster(Gradebook *book, const Roster *roster, const StringList *labs,
                     const char *scope) {
  Assignment assignment = {labs, scope};
  json_t *all = stored_people(book), *found = json_array(), *claims = json_object(), *person;
  People known = people_index(all);
  size_t index;
  json_array_foreach (roster->people, index, person) {
    json_t *stored = find_stored(&known, person, assignment);
    json_array_append(found, stored ? stored : json_null());
    RowKey key = row_key(integer_at(stored, "student"));
    json_object_set_new(claims, key.text, json_integer(integer_at(claims, key.text) + 1));
  }
  json_t *enrolled = json_array(), *numbers = json_array();
  json_array_foreach (roster->people, index, person) {
    const json_t *stored = json_array_get(found, index);
    json_int_t student = integer_at(stored, "student");
    if (!student || integer_at(claims, row_key(student).text) > 1) {
      stored = NULL;
      student = gradebook_run(book, "INSERT INTO students DEFAULT VALUES", "[]");
    }
    json_t *merged = updated(stored, person, assignment);
    json_object_set_new(merged, "student", json_integer(student));
    if (!json_equal(merged, stored))
      gradebook_run(book, "INSERT INTO people VALUES (?, ?, ?)", "[IIO]", book->run, student,
                    merged);
    if (roster->is_moodle)
      json_object_set_new(merged, "time", json_string(roster_time_of(roster, index)));
    json_array_append_new(enrolled, merged);
    json_array_append_new(numbers, json_integer(student));
  }
  char *listed = json_to_text(numbers, false);
  gradebook_set(book, "roster", roster->text);
  gradebook_set(book, "roster_columns", roster->columns);
  gradebook_set(book, "enrolled", listed);
  free(listed);
  json_decref(numbers);
  people_free(&known);
  json_decref(claims);
  json_decref(found);
  json_decref(all);
  return enrolled;
}

void enrol_stored_roster(Gradebook *book) {
  char *enrolled = gradebook_setting(book, "enrolled");
  Roster roster = {0};
  if (!*enrolled) stored_roster(book, &roster);
  if (roster.people) json_decref(enrol_roster(book, &roster, &(StringList){0}, ""));
  roster_free(&roster);
  free(enrolled);
}
