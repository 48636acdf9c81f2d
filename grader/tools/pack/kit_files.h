// The files of a kit, but for those of its labs. What no rule here names is not handed out.
#pragma once

#include "grader/os/string_list.h"

typedef enum {
  KIT_INSTALLED,  // what the programs need beside them
  KIT_STUDENT,    // also what builds them
  KIT_AUTOGRADER, // also the labs' hidden cases
  KIT_WHOLE,      // also the tests and the solutions
} KitKind;

void list_kit_files(const char *kit, KitKind kind, StringList *paths);
