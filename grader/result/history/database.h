// SQLite files with a format version, and statements whose values are always bound.
#pragma once

#include <jansson.h>
#include <sqlite3.h>

#include "common/base/text.h"

// migrations[v] is the SQL that takes a file from version v to v + 1. Released ones never change.
typedef struct {
  int application_id; // tells our files apart from each other and from strangers'
  const char *const *migrations;
  int version;
} Schema;

// Makes or upgrades the file. One from a newer release, or of another kind, is left as it is.
// Returns NULL with the cause in `error`.
sqlite3 *database_open(const char *path, const Schema *schema, Text *error);

// The two halves of that. The path "" gives a temporary database.
sqlite3 *database_connect(const char *path, Text *error);
bool database_upgrade(sqlite3 *database, const Schema *schema, Text *error);

// Runs one statement. `values` is an array for its parameters, or NULL, and is taken over; an
// object or array in it is bound as JSON text. Returns the rows as an array of objects, or NULL
// with the cause in `error`.
json_t *database_query(sqlite3 *database, const char *sql, json_t *values, Text *error);

// The same, where the rows do not matter.
bool database_run(sqlite3 *database, const char *sql, json_t *values, Text *error);

// Commits the open transaction if `succeeded`, and otherwise rolls it back. Returns whether it
// committed.
bool database_end(sqlite3 *database, bool succeeded, Text *error);
