// One student's hand-in, as a course platform passes it on, laid out for grading.
#pragma once

#include <jansson.h>

#include "grader/lab/catalog.h"

// Writes each lab's files to FOLDER/NN-name/, if they can be found. Returns what there is to say
// about them, as an array of sentences under each lab's name; or NULL with the cause in `error`.
json_t *unpack_hand_in(const char *path, const char *kit, const Catalog *labs, const char *folder,
                       Text *error);
