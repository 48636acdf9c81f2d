// What filling in a Canvas sheet and a Moodle sheet have in common.
#pragma once

#include "grader/course/export/export.h"

enum { ALL_LABS = -1 };

typedef struct {
  const json_t *book;
  Roster *sheet;
  SheetOptions *options;
  const json_t **students; // for each person of the sheet; NULL if none or several are theirs
  double *lab_points;      // the most possible, for each lab
} Filling;

Filling filling_begin(const json_t *book, Roster *sheet, SheetOptions *options);
void filling_end(Filling *filling);

// Of one lab, by its number in the book, or of ALL_LABS.
double filling_points(const Filling *filling, int lab);

// Writes a person's grade, scaled to the number in the cell `out_of` if it has one. A cell for
// which there is no grade stays as it is. Returns whether it wrote.
bool fill_grade(Filling *filling, size_t person, int lab, size_t column, const char *out_of);
