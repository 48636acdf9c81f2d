// A class's record, in DIR/gradebook.sqlite. It only grows: schema.c has the tables, and
// standing.h turns them into each student's grades.
#pragma once

#include "grader/course/gradebook/schema.h"

// After a failure every statement does nothing, so a caller checks once, at the commit.
typedef struct {
  sqlite3 *database;
  json_int_t run; // that new rows belong to
  json_t *course; // see course.h; NULL reads as an empty file
  Text error;
} Gradebook;

bool gradebook_exists(const char *folder);

// Opens the file for writing, or makes it. Only its owner can read it afterwards.
// Each returns false with the cause in book->error. Call gradebook_close either way.
bool gradebook_open(Gradebook *book, const char *folder);

// A private copy of it, or an empty one if there is none. Nothing done to that is kept.
bool gradebook_open_copy(Gradebook *book, const char *folder);
void gradebook_close(Gradebook *book);

// As database_query, but with the values as json_pack takes them, and [] after a failure.
json_t *gradebook_query(Gradebook *book, const char *sql, const char *format, ...);

// The same, for the first row or NULL; and for a statement, giving the row that it inserted.
json_t *gradebook_row(Gradebook *book, const char *sql, const char *format, ...);
json_int_t gradebook_run(Gradebook *book, const char *sql, const char *format, ...);

// The JSON that a column holds, or NULL if it is null. It belongs to the row.
json_t *gradebook_json(Gradebook *book, json_t *row, const char *column);

// A transaction. With a `command`, it starts a new run.
void gradebook_begin(Gradebook *book, const char *command);
bool gradebook_commit(Gradebook *book);

// "" if it was never set. The caller frees it.
char *gradebook_setting(Gradebook *book, const char *name);
void gradebook_set(Gradebook *book, const char *name, const char *value);

static inline bool gradebook_is_good(const Gradebook *book) { return book->error.length == 0; }

static inline json_int_t integer_at(const json_t *object, const char *key) {
  return json_integer_value(json_object_get(object, key));
}

// A row's number as the key of a JSON object.
typedef struct {
  char text[24];
} RowKey;

RowKey row_key(json_int_t number);
