// Brings a download into the gradebook, and asks for the grades that it lacks.
#pragma once

#include "grader/course/intake/intake.h"
#include "grader/course/roster/roster.h"
#include "grader/course/scheduler/plan.h"

typedef struct {
  const Paths *paths;
  const Plan *plan;
  const Intake *intake;
  const char *download;
  const char *time;          // of --handed-in, or NULL
  const Roster *roster;      // if this run was given one
  const json_t *settlements; // or NULL
  const StringList *named;   // the labs of --lab
  bool regrades;

  StringList labs;        // set to those that the run is for
  size_t lab_count;       // set to those and the closed ones that the download holds
  StringList passed_over; // set to what was not taken, as sentences
} Import;

// The named labs, or else those that anyone has worked on and that are open. Returns false with
// the cause in `error`.
bool import_choose_labs(Import *import, Gradebook *book, Text *error);

// Within the caller's transaction. Returns false with the cause in `error` for a mistake of the
// user's; the gradebook keeps its own errors.
bool import_download(Import *import, Gradebook *book, Text *error);

void import_free(Import *import);
