#include "grader/course/gradebook/gradebook.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "grader/os/files.h"
#include "grader/result/result.h"

static const char FILE_NAME[] = "gradebook.sqlite";

bool gradebook_exists(const char *folder) {
  char *path = path_join(folder, FILE_NAME);
  bool exists = path_exists(path);
  free(path);
  return exists;
}

// The promise that nothing is lost, kept by SQLite rather than by every statement's care.
static int forbid_changes(void *context, int action, const char *table, const char *column,
                          const char *database, const char *trigger) {
  (void)context, (void)column, (void)trigger;
  bool changes = (action == SQLITE_UPDATE || action == SQLITE_DELETE) &&
                 strcmp(database, "main") == 0 && !starts_with(table, "sqlite_");
  return changes ? SQLITE_DENY : SQLITE_OK;
}

// A gradebook is made whole or not at all, so an empty file has been damaged too.
static sqlite3 *connect_if_sound(const char *path, Text *cause) {
  sqlite3 *database = database_connect(path, cause);
  json_t *rows = database ? database_query(database,
                                           "SELECT quick_check, user_version FROM"
                                           " pragma_quick_check(1), pragma_user_version",
                                           NULL, cause)
                          : NULL;
  const json_t *row = json_array_get(rows, 0);
  if (row && strcmp(text_at(row, "quick_check"), "ok") != 0)
    text_append(cause, "it is damaged; put back a copy");
  else if (row && number_at(row, "user_version") == 0)
    text_append(cause, "it is empty; put back a copy, or remove it to start afresh");
  json_decref(rows);
  return database;
}

static bool finish_opening(Gradebook *book, char *path, Text *cause) {
  if (cause->length == 0 && database_upgrade(book->database, &GRADEBOOK_SCHEMA, cause))
    sqlite3_set_authorizer(book->database, forbid_changes, NULL);
  else
    text_append(&book->error, "cannot use %s: %s", path, text_string(cause));
  text_free(cause);
  free(path);
  return gradebook_is_good(book);
}

static void create(const char *path, Text *cause) {
  char *draft = format_string("%s.XXXXXX", path);
  int descriptor = mkstemp(draft); // which no one else can read
  if (descriptor >= 0) close(descriptor);
  sqlite3 *database = descriptor >= 0 ? database_open(draft, &GRADEBOOK_SCHEMA, cause) : NULL;
  sqlite3_close(database);
  if (descriptor < 0 || (database && rename(draft, path) != 0))
    text_append(cause, "%s", strerror(errno));
  if (descriptor >= 0) unlink(draft);
  free(draft);
}

bool gradebook_open(Gradebook *book, const char *folder) {
  *book = (Gradebook){0};
  char *path = path_join(folder, FILE_NAME);
  Text cause = {0};
  if (!path_exists(path)) create(path, &cause);
  if (cause.length == 0) book->database = connect_if_sound(path, &cause);
  struct stat status;
  if (cause.length == 0 && stat(path, &status) == 0 && (status.st_mode & S_IROTH))
    chmod(path, status.st_mode & S_IRWXU); // what its owner has shared with a group stays shared
  return finish_opening(book, path, &cause);
}

bool gradebook_open_copy(Gradebook *book, const char *folder) {
  char *path = path_join(folder, FILE_NAME);
  Text cause = {0};
  *book = (Gradebook){.database = database_connect("", &cause)};
  sqlite3 *original = book->database && path_exists(path) ? connect_if_sound(path, &cause) : NULL;
  if (original && cause.length == 0) {
    sqlite3_backup *backup = sqlite3_backup_init(book->database, "main", original, "main");
    int status = backup ? sqlite3_backup_step(backup, -1) : SQLITE_ERROR;
    sqlite3_backup_finish(backup);
    if (status != SQLITE_DONE) text_append(&cause, "%s", sqlite3_errstr(status));
  }
  sqlite3_close(original);
  return finish_opening(book, path, &cause);
}

void gradebook_close(Gradebook *book) {
  sqlite3_close(book->database);
  json_decref(book->course);
  text_free(&book->error);
  *book = (Gradebook){0};
}

static json_t *query(Gradebook *book, const char *sql, const char *format, va_list arguments) {
  json_t *values = json_vpack_ex(NULL, 0, format, arguments), *rows = NULL;
  Text cause = {0};
  if (!values)
    text_append(&cause, "a name is not valid text");
  else if (gradebook_is_good(book))
    rows = database_query(book->database, sql, json_incref(values), &cause);
  if (cause.length > 0 && gradebook_is_good(book))
    text_append(&book->error, "cannot use the gradebook: %s", text_string(&cause));
  text_free(&cause);
  json_decref(values);
  return rows ? rows : json_array();
}

json_t *gradebook_query(Gradebook *book, const char *sql, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  json_t *rows = query(book, sql, format, arguments);
  va_end(arguments);
  return rows;
}

json_t *gradebook_row(Gradebook *book, const char *sql, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  json_t *rows = query(book, sql, format, arguments), *row = json_incref(json_array_get(rows, 0));
  va_end(arguments);
  json_decref(rows);
  return row;
}

json_int_t gradebook_run(Gradebook *book, const char *sql, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  json_decref(query(book, sql, format, arguments));
  va_end(arguments);
  return gradebook_is_good(book) ? sqlite3_last_insert_rowid(book->database) : 0;
}

json_t *gradebook_json(Gradebook *book, json_t *row, const char *column) {
  json_t *value = json_object_get(row, column);
  if (!json_is_string(value)) return json_is_null(value) ? NULL : value;
  value = json_loads(json_string_value(value), 0, NULL);
  if (!value && gradebook_is_good(book))
    text_append(&book->error, "the gradebook is damaged; put back a copy");
  json_object_set_new(row, column, value);
  return value;
}

void gradebook_begin(Gradebook *book, const char *command) {
  gradebook_run(book, "BEGIN IMMEDIATE", "[]");
  if (command)
    book->run = gradebook_run(
        book, "INSERT INTO runs VALUES (NULL, strftime('%Y-%m-%dT%H:%M:%SZ'), ?)", "[s]", command);
}

bool gradebook_commit(Gradebook *book) {
  gradebook_run(book, "COMMIT", "[]");
  if (!gradebook_is_good(book) && book->database)
    sqlite3_exec(book->database, "ROLLBACK", NULL, NULL, NULL);
  return gradebook_is_good(book);
}

char *gradebook_setting(Gradebook *book, const char *name) {
  json_t *row = gradebook_row(
      book, "SELECT value FROM settings WHERE name = ? ORDER BY rowid DESC LIMIT 1", "[s]", name);
  char *value = copy_string(text_at(row, "value"));
  json_decref(row);
  return value;
}

void gradebook_set(Gradebook *book, const char *name, const char *value) {
  char *before = gradebook_setting(book, name);
  if (strcmp(before, value) != 0)
    gradebook_run(book, "INSERT INTO settings VALUES (?, ?, ?)", "[Iss]", book->run, name, value);
  free(before);
}

RowKey row_key(json_int_t number) {
  RowKey key;
  snprintf(key.text, sizeof key.text, "%" JSON_INTEGER_FORMAT, number);
  return key;
}
