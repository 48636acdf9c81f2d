// Where the parts of a lab do not fit each other, so that cases or points would silently be lost.
// Each returns NULL if all is well.
#pragma once

#include "grader/judge/job.h"

// Before anything runs: "lab.ini has a task that check.c lacks". `hidden` may be NULL.
const char *find_disagreement(const Lab *lab, const LabCheck *check, const LabCheck *hidden);

// Afterwards, what check.c failed to do for lab.ini: "scores no timing to estimate".
const char *find_omission(const Job *job);
