// A lab's `flags`, which an instructor may copy from a Makefile, sorted by what the grader does
// with each.
#pragma once

#include "grader/os/string_list.h"

typedef struct {
  StringList include_folders; // of -I, as paths from the lab's folder
  StringList macros;          // -D and -U, which the header and the check see too
  StringList compile, link;
  bool links_device_code; // -rdc=true or -dc
} CompilerFlags;

// Adds the flags of `words`. Returns what they should have been, or NULL if they were good.
const char *compiler_flags_add(CompilerFlags *flags, const char *words);
void compiler_flags_free(CompilerFlags *flags);

// Whether it names something inside a folder, with nothing but letters, digits and ._- in its
// parts.
bool is_plain_path(const char *path);
