// Starts a new lab as a renamed copy of one that works.
#pragma once

#include "grader/lab/lab.h"

// Lower-case words with hyphens between, so that it serves in file names and, with underscores,
// in C.
bool is_lab_word(const char *word);

// Makes labs/NAME and solutions/NAME, where `name` is NN-word. On failure, leaves neither.
bool copy_lab(const char *root, const Lab *model, const char *name, Text *error);
