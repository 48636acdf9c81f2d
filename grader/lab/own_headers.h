// The files of a student's own that a lab's files include.
#pragma once

#include "grader/lab/lab.h"

enum { MAX_OWN_HEADERS = 64 };

typedef struct {
  StringList names, texts; // the names are paths from the folder of the lab's files
  StringList notes;        // for the student
} HandedInCode;

// Gives the text that was handed in under such a name, for the caller to free; or NULL.
typedef char *CodeReader(const char *name, const void *context);

// Adds what the files of `code` include, in their folder or below it. A file that the kit gives is
// left to the kit, with a note if the student's copy differs.
void add_own_headers(HandedInCode *code, const Lab *lab, CodeReader *read, const void *context);

void handed_in_code_free(HandedInCode *code);
