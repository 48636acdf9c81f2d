// Who is in the class: any table with ids, logins or names, such as a course platform's export.
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "grader/course/roster/table.h"

#define NO_COLUMN SIZE_MAX

typedef struct {
  size_t row; // in the table
  char *id, *name;
  bool is_made_up; // Canvas's test student, whom no one misses
} Enrolled;

typedef struct {
  char *text; // the whole file, as UTF-8
  Table table;
  size_t header; // its row
  bool is_canvas, is_moodle;
  Enrolled *people;
  size_t count;
  json_t *index; // from each id, login and name to a person's number, or to -1 if several have it
} Roster;

// Both return false with the cause in `error`. Call roster_free either way.
bool roster_read(Roster *roster, const char *path, Text *error);
bool roster_parse(Roster *roster, const char *text, Text *error);
void roster_free(Roster *roster);

// The column with this heading, whatever its case, spaces and punctuation; or NO_COLUMN.
size_t roster_column(const Roster *roster, const char *heading);

// The row in which a Canvas export has each assignment's points, or NULL.
StringList *roster_points_row(const Roster *roster);

// How a download names a student in Moodle, where the number belongs to one assignment.
#define PARTICIPANT_PREFIX "participant-"

typedef enum { MATCH_NONE, MATCH_ONE, MATCH_SEVERAL } Match;

// Finds the person whom a download calls so. An id counts for more than a name.
Match roster_match(const Roster *roster, const char *id, const char *name, size_t *person);

// Whether someone has this very id or login.
bool roster_has_id(const Roster *roster, const char *id);

// ---- For the files of this folder ----

typedef enum { KEY_ID, KEY_LOGIN, KEY_NAME } KeyKind;
void roster_index(Roster *roster, KeyKind kind, const char *key, size_t person);
Match roster_find(const Roster *roster, KeyKind kind, const char *key, size_t *person);
