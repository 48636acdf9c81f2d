// Who is in the class: any table with ids, logins or names, such as a course platform's export.
//
// A person is stored, so it is a JSON object:
//
//   id, name      the roster's own; either may be ""
//   keys          each id, login and address, under its folded heading; Canvas's is under "canvas"
//   group         the team's name, or ""
//   participant   Moodle's number in this one assignment, or ""
//   made_up       true for Canvas's test student, whom no one misses
#pragma once

#include <jansson.h>

#include "grader/course/roster/table.h"

typedef struct {
  char *text;    // the whole file, as UTF-8
  char *columns; // as --roster-columns has them
  Table table;
  size_t header; // its row
  bool is_canvas, is_moodle;
  json_t *people;
  size_t *rows; // each one's, in the table
} Roster;

// Both return false with the cause in `error`. Call roster_free either way.
bool roster_read(Roster *roster, const char *path, const char *columns, Text *error);
bool roster_parse(Roster *roster, const char *text, const char *columns, Text *error);
void roster_free(Roster *roster);

// As find_column, in the header.
size_t roster_column(const Roster *roster, const char *headings);

// The row in which a Canvas export has each assignment's points, or NULL.
const StringList *roster_points_row(const Roster *roster);

// When a Moodle worksheet says that the person handed in, or "".
const char *roster_time_of(const Roster *roster, size_t person);
