#include "grader/result/history/history.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/diag/json_values.h"
#include "grader/os/files.h"
#include "grader/result/result.h"

// The `json` columns hold everything; the others are there to be searched.
static const char *const MIGRATIONS[] = {
    "CREATE TABLE runs (id INTEGER PRIMARY KEY, time TEXT NOT NULL, seed INTEGER NOT NULL,"
    "  machine TEXT NOT NULL, toolkit TEXT, json TEXT NOT NULL);"
    "CREATE TABLE results (run INTEGER NOT NULL REFERENCES runs, lab TEXT NOT NULL,"
    "  folder TEXT NOT NULL, verdict TEXT NOT NULL, points REAL, max_points REAL, speedup REAL,"
    "  source_hash TEXT, json TEXT NOT NULL, PRIMARY KEY (run, lab));"
    "CREATE TABLE hints (lab TEXT PRIMARY KEY, seen INTEGER NOT NULL)",
};

static const Schema SCHEMA = {0x67706c68, MIGRATIONS, COUNT_OF(MIGRATIONS)};

sqlite3 *history_open(const Paths *paths, Text *error) {
  char *path = path_join(paths->data, "history.db");
  Text cause = {0};
  sqlite3 *history = NULL;
  if (make_folders(paths->data))
    history = database_open(path, &SCHEMA, &cause);
  else
    text_append(&cause, "%s", strerror(errno));
  if (!history) text_append(error, "cannot open the history %s: %s", path, text_string(&cause));
  text_free(&cause);
  free(path);
  return history;
}

static bool insert_run(sqlite3 *history, const json_t *run, Text *error) {
  const json_t *machine = json_object_get(run, "machine");
  json_t *without_labs = json_copy((json_t *)run);
  json_object_del(without_labs, "labs");
  return database_run(
      history, "INSERT INTO runs (time, seed, machine, toolkit, json) VALUES (?, ?, ?, ?, ?)",
      json_pack("[s O s O? o]", text_at(run, "time"), json_object_get(run, "seed"),
                text_at(machine, is_set_at(machine, "gpu") ? "gpu" : "processor"),
                json_object_get(machine, "toolkit"), without_labs),
      error);
}

static bool insert_result(sqlite3 *history, sqlite3_int64 run, json_t *result, Text *error) {
  char *folder = realpath(text_at(result, "folder"), NULL);
  json_t *values = json_pack(
      "[I s o s O? O? O? O? O]", (json_int_t)run, text_at(result, "lab"),
      report_json_string(folder ? folder : text_at(result, "folder")), text_at(result, "verdict"),
      json_object_get(result, "points"), json_object_get(result, "max_points"),
      json_object_get(result, "speedup"), json_object_get(result, "source_hash"), result);
  free(folder);
  return database_run(history, "INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", values,
                      error);
}

bool history_record(sqlite3 *history, const json_t *run, Text *error) {
  if (!database_run(history, "BEGIN IMMEDIATE", NULL, error)) return false;
  bool stored = insert_run(history, run, error);
  sqlite3_int64 id = sqlite3_last_insert_rowid(history);
  const json_t *results = json_object_get(run, "labs");
  for (size_t i = 0; i < json_array_size(results) && stored; i++)
    stored = insert_result(history, id, json_array_get(results, i), error);
  return database_end(history, stored, error);
}

json_t *history_rows(sqlite3 *history, Text *error) {
  return database_query(history,
                        "SELECT run, time, seed, machine, toolkit, lab, folder, verdict, points, "
                        "max_points, speedup, source_hash FROM results JOIN runs ON id = run "
                        "ORDER BY run, lab",
                        NULL, error);
}

json_t *history_result(sqlite3 *history, const json_t *row, Text *error) {
  json_t *found =
      database_query(history,
                     "SELECT results.json AS result, runs.json AS run FROM results JOIN runs ON id "
                     "= run WHERE id = ? AND lab = ?",
                     json_pack("[O s]", json_object_get(row, "run"), text_at(row, "lab")), error);
  const json_t *texts = json_array_get(found, 0);
  json_t *result = json_loads(text_at(texts, "result"), 0, NULL);
  if (result)
    json_object_set_new(result, "run", json_loads(text_at(texts, "run"), 0, NULL));
  else if (found)
    text_append(error, "the stored result of %s is damaged", text_at(row, "lab"));
  json_decref(found);
  return result;
}

bool history_hints_seen(sqlite3 *history, const char *lab, int *count, Text *error) {
  json_t *rows = database_query(history, "SELECT seen FROM hints WHERE lab = ?",
                                json_pack("[o]", report_json_string(lab)), error);
  bool was_read = rows != NULL;
  *count = (int)number_at(json_array_get(rows, 0), "seen");
  json_decref(rows);
  return was_read;
}

bool history_set_hints_seen(sqlite3 *history, const char *lab, int count, Text *error) {
  return database_run(history, "INSERT OR REPLACE INTO hints VALUES (?, ?)",
                      json_pack("[o i]", report_json_string(lab), count), error);
}
