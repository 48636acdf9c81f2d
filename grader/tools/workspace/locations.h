// The history knows work by its folder, so a work folder keeps a list of where it has been graded.
// Its progress then survives a move, a new name or a copy.
#pragma once

#include <jansson.h>

#include "grader/os/paths.h"

// Gives those of the history's rows that were graded in `work`, wherever it was then, its present
// folder.
void follow_moves(json_t *rows, const char *work, const Paths *paths);

bool keeps_locations(const char *work);

// Notes that `work` has been graded where it is now, if it can be written to.
void note_location(const json_t *rows, const char *work, const Paths *paths);
