// Finds the headers of a student's own among all that they handed in.
#pragma once

#include "grader/course/intake/choice.h"

// Adds to choice->files what they include, looking beside `main_file`. Where two copies of a header
// differ, the choice becomes ambiguous. Returns false if the spool cannot be read.
bool choose_headers(Choice *choice, const Intake *intake, const HandIn *hand_in, const Lab *lab,
                    const Candidate *main_file);
