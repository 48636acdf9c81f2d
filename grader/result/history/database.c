#include "grader/result/history/database.h"

#include <stdlib.h>

#include "common/diag/json_values.h"
#include "grader/result/result.h"

static int bind_value(sqlite3_stmt *statement, int position, const json_t *value) {
  if (json_is_null(value)) return sqlite3_bind_null(statement, position);
  if (json_is_boolean(value)) return sqlite3_bind_int(statement, position, json_is_true(value));
  if (json_is_integer(value))
    return sqlite3_bind_int64(statement, position, json_integer_value(value));
  if (json_is_real(value)) return sqlite3_bind_double(statement, position, json_real_value(value));
  if (json_is_string(value))
    return sqlite3_bind_text(statement, position, json_string_value(value), -1, SQLITE_TRANSIENT);
  return sqlite3_bind_text(statement, position, json_to_text(value, false), -1, free);
}

static json_t *column_value(sqlite3_stmt *statement, int column) {
  switch (sqlite3_column_type(statement, column)) {
  case SQLITE_INTEGER: return json_integer(sqlite3_column_int64(statement, column));
  case SQLITE_FLOAT: return json_of_number(sqlite3_column_double(statement, column));
  default: return report_json_string((const char *)sqlite3_column_text(statement, column));
  }
}

static json_t *current_row(sqlite3_stmt *statement) {
  json_t *row = json_object();
  for (int column = 0; column < sqlite3_column_count(statement); column++)
    json_object_set_new(row, sqlite3_column_name(statement, column),
                        column_value(statement, column));
  return row;
}

json_t *database_query(sqlite3 *database, const char *sql, json_t *values, Text *error) {
  sqlite3_stmt *statement = NULL;
  int status = sqlite3_prepare_v2(database, sql, -1, &statement, NULL);
  for (size_t i = 0; i < json_array_size(values) && status == SQLITE_OK; i++)
    status = bind_value(statement, (int)i + 1, json_array_get(values, i));
  json_t *rows = json_array();
  if (status == SQLITE_OK)
    while ((status = sqlite3_step(statement)) == SQLITE_ROW)
      json_array_append_new(rows, current_row(statement));
  if (status != SQLITE_DONE) {
    text_append(error, "%s", sqlite3_errmsg(database));
    json_decref(rows);
    rows = NULL;
  }
  sqlite3_finalize(statement);
  json_decref(values);
  return rows;
}

bool database_run(sqlite3 *database, const char *sql, json_t *values, Text *error) {
  json_t *rows = database_query(database, sql, values, error);
  bool ran = rows != NULL;
  json_decref(rows);
  return ran;
}

bool database_end(sqlite3 *database, bool succeeded, Text *error) {
  if (succeeded && database_run(database, "COMMIT", NULL, error)) return true;
  sqlite3_exec(database, "ROLLBACK", NULL, NULL, NULL);
  return false;
}

// Returns -1, with the cause in `error`, for a file that we must not touch.
static int stored_version(sqlite3 *database, const Schema *schema, Text *error) {
  json_t *rows = database_query(database,
                                "SELECT user_version, application_id, (SELECT count(*) FROM "
                                "sqlite_master) AS tables FROM pragma_user_version, "
                                "pragma_application_id",
                                NULL, error);
  if (!rows) return -1;
  const json_t *row = json_array_get(rows, 0);
  int version = (int)number_at(row, "user_version");
  bool is_new = version == 0 && number_at(row, "tables") == 0;
  bool is_ours = version > 0 && number_at(row, "application_id") == schema->application_id;
  json_decref(rows);
  if (!is_new && !is_ours)
    text_append(error, "it is some other kind of database");
  else if (version > schema->version)
    text_append(error, "it has format %d, from a newer gpulab; this one knows up to %d", version,
                schema->version);
  else
    return version;
  return -1;
}

static bool migrate(sqlite3 *database, const Schema *schema, Text *error) {
  if (!database_run(database, "BEGIN IMMEDIATE", NULL, error)) return false;
  int version = stored_version(database, schema, error); // another process may have been quicker
  bool succeeded = version >= 0;
  for (; succeeded && version < schema->version; version++) {
    char *sql = format_string("%s; PRAGMA application_id = %d; PRAGMA user_version = %d",
                              schema->migrations[version], schema->application_id, version + 1);
    succeeded = sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK;
    if (!succeeded) text_append(error, "%s", sqlite3_errmsg(database));
    free(sql);
  }
  return database_end(database, succeeded, error);
}

bool database_upgrade(sqlite3 *database, const Schema *schema, Text *error) {
  int version = stored_version(database, schema, error);
  return version == schema->version || (version >= 0 && migrate(database, schema, error));
}

sqlite3 *database_connect(const char *path, Text *error) {
  enum { PATIENCE_MS = 30000 }; // with another gpulab that is writing
  sqlite3 *database;
  if (sqlite3_open(path, &database) == SQLITE_OK) {
    sqlite3_busy_timeout(database, PATIENCE_MS);
    return database;
  }
  text_append(error, "%s", sqlite3_errmsg(database));
  sqlite3_close(database);
  return NULL;
}

sqlite3 *database_open(const char *path, const Schema *schema, Text *error) {
  sqlite3 *database = database_connect(path, error);
  if (database && database_upgrade(database, schema, error)) return database;
  sqlite3_close(database);
  return NULL;
}
