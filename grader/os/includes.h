// What C and CUDA files refer to, read from their text. Unlike a compiler's answer, this holds for
// every branch of an #if.
#pragma once

#include "grader/os/hash.h"
#include "grader/os/string_list.h"

typedef struct {
  StringList includes; // as they are spelled
  StringList strings;  // the other string literals
} CodeReferences;

// Comments are passed over. A file that cannot be read refers to nothing.
CodeReferences code_references(const char *path);
CodeReferences references_in_source(const char *source);
void code_references_free(CodeReferences *references);

// The path that `name` has in the folder of the file `from`, with no "." or ".." in it.
char *path_beside(const char *from, const char *name);

// Looks for `name` beside the file `from`, and then in each of `folders`. Returns a path with no
// "." or ".." in it for the caller to free, or NULL.
char *find_referenced_file(const char *name, const char *from, const StringList *folders);

// Adding one's name in a comment, or saving in another editor, leaves this as it was.
Hash hash_of_code(const char *source);

// By its name.
bool is_code_file(const char *path);
