// The files that a confined child can reach, and the two ways to hold it to them.
#pragma once

#include "grader/os/string_list.h"

typedef struct {
  StringList readable;
  StringList devices; // the GPU's
  const char *scratch;
} View;

// Adds bwrap and its options, up to the command that it is to run.
void bubblewrap_command(const View *view, int filter_descriptor, StringList *command);

// Confines the calling process, which may be between fork and exec. Returns false with the cause
// in errno.
bool landlock_enter(const View *view);
