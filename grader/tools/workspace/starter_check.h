// Keeps a starter that has been solved from being handed out, by grading it.
//
// That takes seconds for each lab, so a kit keeps the fingerprints of those labs whose starters
// have been seen to fail. A lab whose code has changed since is graded again.
#pragma once

#include "grader/lab/catalog.h"
#include "grader/os/paths.h"

#define STARTER_RECORD "labs/.failing-starters"

typedef enum { STARTERS_FAIL, STARTERS_SOLVED, STARTERS_NOT_JUDGED } StarterVerdict;

// Any other program that students get with a lab is tried as its solution too. All but
// STARTERS_FAIL come with the cause in `error`.
StarterVerdict judge_starters(const Paths *paths, const Catalog *catalog, Text *error);

// The text of a record for labs whose starters have just been judged to fail.
Text starter_record(const Paths *paths, const Catalog *catalog);
