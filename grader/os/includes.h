// What C and CUDA files refer to, read from their text. Unlike a compiler's answer, this holds for
// every branch of an #if.
#pragma once

#include "grader/os/string_list.h"

typedef struct {
  StringList includes; // as they are spelled
  StringList strings;  // the other string literals
} CodeReferences;

// Comments are passed over. A file that cannot be read refers to nothing.
CodeReferences code_references(const char *path);
void code_references_free(CodeReferences *references);

// Looks for `name` beside the file `from`, and then in each of `folders`. Returns a path with no
// "." or ".." in it for the caller to free, or NULL.
char *find_referenced_file(const char *name, const char *from, const StringList *folders);

// By its name.
bool is_code_file(const char *path);
