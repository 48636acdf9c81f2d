// The end of a run: each student's feedback file, and for the instructor a summary that names
// everyone who needs attention.
#pragma once

#include "grader/course/scheduler/class.h"

// Prints its own errors. Returns EXIT_FAULT while some submission has no grade through no fault of
// its own, EXIT_WORK_FAILED if any did not pass, and else EXIT_PASSED.
int class_wrap_up(sqlite3 *gradebook, const ClassOptions *options, const StringList *strays,
                  size_t graded);
