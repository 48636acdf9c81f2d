#include "grader/course/gradebook/gradebook.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/os/files.h"
#include "grader/result/result.h"

static const char FILE_NAME[] = "gradebook.sqlite";

// A result belongs to a source and to an edition of a lab, not to a student. So unchanged work is
// not graded again, a changed lab is, and no result can be there twice.
static const char *const MIGRATIONS[GRADEBOOK_FORMAT] = {
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);"
    "CREATE TABLE labs (lab TEXT PRIMARY KEY, title TEXT NOT NULL, edition TEXT NOT NULL);"
    "CREATE TABLE students (id TEXT PRIMARY KEY, name TEXT NOT NULL, roster TEXT, roster_id TEXT,"
    "  roster_name TEXT);"
    "CREATE TABLE sources (source TEXT PRIMARY KEY, files TEXT NOT NULL);"
    "CREATE TABLE submissions (student TEXT NOT NULL, lab TEXT NOT NULL, state TEXT NOT NULL,"
    "  source TEXT, notes TEXT NOT NULL, is_earlier INTEGER NOT NULL DEFAULT 0,"
    "  PRIMARY KEY (student, lab));"
    "CREATE TABLE results (edition TEXT NOT NULL, source TEXT NOT NULL, verdict TEXT NOT NULL,"
    "  result TEXT NOT NULL, PRIMARY KEY (edition, source))"};

static const Schema SCHEMA = {0x47504c47 /* GPLG */, MIGRATIONS, GRADEBOOK_FORMAT};

bool gradebook_exists(const char *folder) {
  char *path = path_join(folder, FILE_NAME);
  bool exists = is_file(path);
  free(path);
  return exists;
}

sqlite3 *gradebook_open(const char *folder, bool may_create, Text *error) {
  if (!may_create && !gradebook_exists(folder)) {
    text_append(error, "%s has no gradebook; it must be the --out of `gpulab class`", folder);
    return NULL;
  }
  char *path = path_join(folder, FILE_NAME);
  Text cause = {0};
  sqlite3 *gradebook = database_open(path, &SCHEMA, &cause);
  if (!gradebook) text_append(error, "cannot use %s: %s", path, text_string(&cause));
  text_free(&cause);
  free(path);
  return gradebook;
}

json_t *gradebook_labs(sqlite3 *gradebook, Text *error) {
  return database_query(gradebook, "SELECT lab, title FROM labs ORDER BY lab", NULL, error);
}

static json_t *entry_of_row(const json_t *row) {
  json_t *entry = json_loads(text_at(row, "result"), 0, NULL);
  const char *state = is_set_at(row, "state") ? text_at(row, "state") : "missing";
  if (is_set_at(row, "source")) state = entry ? "graded" : "pending";
  if (!entry)
    entry = json_pack("{ss ss ss sn sn}", "lab", text_at(row, "lab"), "title",
                      text_at(row, "title"), "verdict", state, "points", "max_points");
  json_t *notes = json_loads(text_at(row, "notes"), 0, NULL);
  if (!notes) notes = json_array();
  if (number_at(row, "is_earlier"))
    json_array_append_new(notes, json_string("This is from an earlier download."));
  json_object_set_new(entry, "state", json_string(state));
  json_object_set_new(entry, "intake", notes);
  return entry;
}

static bool add_entries(sqlite3 *gradebook, json_t *student, Text *error) {
  json_t *rows = database_query(
      gradebook,
      "SELECT labs.lab, title, state, submissions.source, notes, is_earlier, result FROM labs"
      " LEFT JOIN submissions ON submissions.student = ? AND submissions.lab = labs.lab"
      " LEFT JOIN results ON results.edition = labs.edition AND results.source = submissions.source"
      " ORDER BY labs.lab",
      json_pack("[s]", text_at(student, "id")), error);
  if (!rows) return false;
  json_t *entries = json_array();
  for (size_t i = 0; i < json_array_size(rows); i++)
    json_array_append_new(entries, entry_of_row(json_array_get(rows, i)));
  json_object_set_new(student, "labs", entries);
  json_decref(rows);
  return true;
}

bool gradebook_visit(sqlite3 *gradebook, StudentVisitor *visit, void *context, Text *error) {
  json_t *students = database_query(gradebook,
                                    "SELECT id, coalesce(nullif(roster_name, ''), name) AS name,"
                                    " roster_id, roster FROM students ORDER BY id",
                                    NULL, error);
  bool is_good = students != NULL;
  for (size_t i = 0; i < json_array_size(students) && is_good; i++) {
    json_t *student = json_copy(json_array_get(students, i));
    is_good = add_entries(gradebook, student, error) && visit(student, context, error);
    json_decref(student);
  }
  json_decref(students);
  return is_good;
}

static bool keep_student(json_t *student, void *students, Text *error) {
  (void)error;
  return json_array_append(students, student) == 0;
}

json_t *gradebook_read(const char *folder, Text *error) {
  sqlite3 *gradebook = gradebook_open(folder, false, error);
  if (!gradebook) return NULL;
  json_t *labs = gradebook_labs(gradebook, error), *students = json_array(), *whole = NULL;
  char *seed = labs ? gradebook_setting(gradebook, "seed", error) : NULL;
  if (seed && gradebook_visit(gradebook, keep_student, students, error))
    whole = json_pack("{si sI sO sO}", "format", GRADEBOOK_FORMAT, "seed", strtoll(seed, NULL, 10),
                      "labs", labs, "students", students);
  free(seed);
  json_decref(students);
  json_decref(labs);
  sqlite3_close(gradebook);
  return whole;
}

bool gradebook_roster(const char *folder, Roster *roster, Text *error) {
  sqlite3 *gradebook = gradebook_open(folder, false, error);
  char *text = gradebook ? gradebook_setting(gradebook, "roster", error) : NULL;
  bool is_good = text && (!*text || roster_parse(roster, text, error));
  free(text);
  sqlite3_close(gradebook);
  return is_good;
}

char *gradebook_setting(sqlite3 *gradebook, const char *name, Text *error) {
  json_t *rows = database_query(gradebook, "SELECT value FROM settings WHERE name = ?",
                                json_pack("[s]", name), error);
  char *value = rows ? copy_string(text_at(json_array_get(rows, 0), "value")) : NULL;
  json_decref(rows);
  return value;
}

bool gradebook_set(sqlite3 *gradebook, const char *name, const char *value, Text *error) {
  return database_run(gradebook, "INSERT OR REPLACE INTO settings VALUES (?, ?)",
                      json_pack("[ss]", name, value), error);
}
