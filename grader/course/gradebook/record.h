// What the tables hold on one student and one lab.
#pragma once

#include "grader/course/gradebook/gradebook.h"

typedef struct {
  // The latest first: {"hand_in", "run", "time", "state", "source", "notes", "details", "link"}
  json_t *hand_ins;
  // The rest are oldest first. Grades include the tries that gave none:
  // {"grade", "run", "time", "hand_in", "result", "is_grade", "points", "why"}
  json_t *grades;
  // {"run", "time", "kind", "value", "why"}; adjustments.h has the kinds.
  json_t *adjustments;
} LabRecord;

LabRecord record_read(Gradebook *book, json_int_t student, const char *lab);
void record_free(LabRecord *record);

// The row of `rows` with this number in `column`, or NULL.
json_t *row_numbered(const json_t *rows, const char *column, json_int_t number);

// The whole result behind one of the grades, under that grade's points. The caller frees it.
json_t *result_of_grade(Gradebook *book, json_t *grade);

// For people to read, oldest first: [{"time", "why"}]. A grade also has "run", "grade", "verdict",
// "points", "max_points", "download" and "source"; an adjustment has "adjustment" and "value".
json_t *record_describe(Gradebook *book, const LabRecord *record);
