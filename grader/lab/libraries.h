// The libraries that would do a lab's work, and so need its leave.
#pragma once

#include "grader/os/string_list.h"

// Whether lab.ini may name it.
bool is_library_key(const char *key);

// The name of the library that the header at `path` belongs to, unless the keys `allowed` admit it.
// Otherwise NULL.
const char *forbidden_library_of(const char *path, const StringList *allowed);
