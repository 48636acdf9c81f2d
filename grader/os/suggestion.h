// What a mistyped word was probably meant to be.
#pragma once

#include "grader/os/string_list.h"

// The nearest of `choices`, or NULL if none is near.
const char *nearest_word(const char *word, const StringList *choices);
