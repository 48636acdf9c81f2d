#include "grader/course/scheduler/enrolment.h"

#include <errno.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/course/intake/choice.h"
#include "grader/result/result.h"

bool is_handed_in(const Intake *intake, const Lab *lab) {
  bool is_worked_on = false;
  for (size_t i = 0; i < intake->count && !is_worked_on; i++) {
    Choice choice;
    choose_files(&choice, intake, &intake->hand_ins[i], lab, false);
    is_worked_on = choice.is_worked_on;
    choice_free(&choice);
  }
  return is_worked_on;
}

static bool record_choice(sqlite3 *gradebook, const HandIn *hand_in, const Lab *lab,
                          const Choice *choice, Text *error) {
  Hash source = {0};
  if (choice->files) {
    char *text = json_to_text(choice->files, false);
    Hasher hasher = hash_begin();
    hash_string(&hasher, text);
    source = hash_end(&hasher);
    free(text);
    if (!database_run(gradebook, "INSERT OR IGNORE INTO sources VALUES (?, ?)",
                      json_pack("[sO]", source.hex, choice->files), error))
      return false;
  }
  // A download with nothing for this lab does not take away what an earlier one had.
  return database_run(
      gradebook,
      "INSERT INTO submissions VALUES (?1, ?2, ?3, ?4, ?5, 0) ON CONFLICT (student, lab) DO UPDATE"
      " SET state = ?3, source = ?4, notes = ?5, is_earlier = 0"
      " WHERE ?3 != 'missing' OR source IS NULL",
      json_pack("[sss s? o]", hand_in->id, lab->name, choice->state,
                choice->files ? source.hex : NULL, choice_notes(choice)),
      error);
}

static bool record_lab(sqlite3 *gradebook, const Enrolment *enrolment, size_t index, Text *error) {
  const Lab *lab = enrolment->labs[index];
  const char *edition = enrolment->editions[index].hex;
  bool is_good = database_run(gradebook, "INSERT OR REPLACE INTO labs VALUES (?, ?, ?)",
                              json_pack("[sss]", lab->name, lab->title, edition), error) &&
                 database_run(gradebook, "DELETE FROM results WHERE edition = ? AND ?",
                              json_pack("[sb]", edition, enrolment->regrades), error) &&
                 database_run(gradebook, "DELETE FROM submissions WHERE lab = ? AND source IS NULL",
                              json_pack("[s]", lab->name), error) &&
                 database_run(gradebook, "UPDATE submissions SET is_earlier = 1 WHERE lab = ?",
                              json_pack("[s]", lab->name), error);
  const Intake *intake = enrolment->intake;
  for (size_t i = 0; i < intake->count && is_good; i++) {
    Choice choice;
    is_good = choose_files(&choice, intake, &intake->hand_ins[i], lab, enrolment->lab_count == 1);
    if (!is_good) text_append(error, "cannot read a temporary file: %s", strerror(errno));
    is_good = is_good && record_choice(gradebook, &intake->hand_ins[i], lab, &choice, error);
    choice_free(&choice);
  }
  return is_good;
}

// How the students of the downloads lay claim to the roster's people.
typedef struct {
  json_t *students;
  Match *matches;
  size_t *people; // for each student
  size_t *claims; // for each person
} Claims;

static Claims find_claims(const Roster *roster, json_t *students) {
  size_t count = json_array_size(students);
  Claims found = {students, allocate(count, sizeof(Match)), allocate(count, sizeof(size_t)),
                  allocate(roster->count, sizeof(size_t))};
  for (size_t i = 0; i < count; i++) {
    const json_t *student = json_array_get(students, i);
    found.matches[i] =
        roster_match(roster, text_at(student, "id"), text_at(student, "name"), &found.people[i]);
    if (found.matches[i] == MATCH_ONE) found.claims[found.people[i]]++;
  }
  return found;
}

static bool record_match(sqlite3 *gradebook, const Roster *roster, const Claims *claims,
                         size_t index, Text *error) {
  const char *state = claims->matches[index] == MATCH_NONE ? "unmatched" : "ambiguous";
  const Enrolled *person = NULL;
  if (claims->matches[index] == MATCH_ONE) {
    person = &roster->people[claims->people[index]];
    if (claims->claims[claims->people[index]] == 1) state = "matched";
  }
  return database_run(
      gradebook, "UPDATE students SET roster = ?, roster_id = ?, roster_name = ? WHERE id = ?",
      json_pack("[s s? s? s]", state, person ? person->id : NULL, person ? person->name : NULL,
                text_at(json_array_get(claims->students, index), "id")),
      error);
}

// Namesakes on a roster without ids differ only in their row, as may someone whose id is taken.
static bool record_absent(sqlite3 *gradebook, const Enrolled *person, Text *error) {
  const char *id = *person->id ? person->id : person->name;
  return database_run(
      gradebook,
      "INSERT INTO students SELECT CASE WHEN EXISTS (SELECT 1 FROM students WHERE"
      " id = ?1) THEN ?1 || ' (row ' || ?4 || ')' ELSE ?1 END, ?3, 'matched', ?2, ?3",
      json_pack("[sssI]", id, person->id, person->name, (json_int_t)person->row + 1), error);
}

static bool match_roster(sqlite3 *gradebook, const Roster *roster, Text *error) {
  json_t *students = database_query(gradebook, "SELECT id, name FROM students", NULL, error);
  if (!students) return false;
  Claims claims = find_claims(roster, students);
  bool is_good = gradebook_set(gradebook, "roster", roster->text, error);
  for (size_t i = 0; i < json_array_size(students) && is_good; i++)
    is_good = record_match(gradebook, roster, &claims, i, error);
  for (size_t i = 0; i < roster->count && is_good; i++)
    if (claims.claims[i] == 0 && !roster->people[i].is_made_up)
      is_good = record_absent(gradebook, &roster->people[i], error);
  free(claims.matches);
  free(claims.people);
  free(claims.claims);
  json_decref(students);
  return is_good;
}

bool enrol(sqlite3 *gradebook, const Enrolment *enrolment, Text *error) {
  bool is_good = database_run(gradebook, "BEGIN IMMEDIATE", NULL, error);
  for (size_t i = 0; i < enrolment->lab_count && is_good; i++)
    is_good = record_lab(gradebook, enrolment, i, error);
  is_good = is_good && database_run(gradebook,
                                    "DELETE FROM students WHERE id NOT IN (SELECT student FROM"
                                    " submissions)",
                                    NULL, error);
  for (size_t i = 0; i < enrolment->intake->count && is_good; i++) {
    const HandIn *hand_in = &enrolment->intake->hand_ins[i];
    is_good = database_run(gradebook, "INSERT OR REPLACE INTO students (id, name) VALUES (?, ?)",
                           json_pack("[ss]", hand_in->id, hand_in->name), error);
  }
  if (is_good && enrolment->roster) is_good = match_roster(gradebook, enrolment->roster, error);
  return database_end(gradebook, is_good, error);
}
