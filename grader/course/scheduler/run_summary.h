// The end of a run, for the instructor: everyone who needs attention, and each grade that changed.
#pragma once

#include "grader/course/gradebook/gradebook.h"
#include "grader/os/string_list.h"

typedef struct {
  const StringList *labs; // the run's
  bool is_dry;
  size_t graded;             // submissions, in this run
  json_t *grades_before;     // from present_grades
  const StringList *unowned; // files
  const StringList *passed_over;
} RunReport;

// Each grade, as it is shown, under the student's id and then the lab.
json_t *present_grades(Gradebook *book);

// Returns EXIT_FAULT while some submission has no grade through no fault of its own,
// EXIT_WORK_FAILED if any did not pass or has no known owner, and else EXIT_PASSED.
int print_run_summary(Gradebook *book, const RunReport *report);
