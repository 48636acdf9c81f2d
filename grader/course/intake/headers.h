// Finds the headers of a student's own among all that they handed in.
#pragma once

#include "grader/course/intake/intake.h"

typedef enum { HEADERS_ADDED, HEADERS_AMBIGUOUS, HEADERS_SPOOL_UNREADABLE } HeadersStatus;

// Adds to `files`, which has each text under its name, what they include. It looks beside
// `main_file`. Two copies of a header that differ are ambiguous, and `notes` then says so.
HeadersStatus add_headers(json_t *files, StringList *notes, const Intake *intake,
                          const HandIn *hand_in, const Lab *lab, const Candidate *main_file);
