// Writing to a path that the user chose. An input, or a file that gpulab did not write, is never
// overwritten, by whatever name or link it is reached.
#pragma once

#include "grader/os/string_list.h"

typedef struct {
  const char *path;
  const char *noun; // for messages: "a report"

  // Whether the text is an earlier output of this kind, from any release, and so may be replaced.
  bool (*is_earlier_output)(const char *text);

  const StringList *inputs; // paths that the command reads; may be NULL
  bool is_private;          // for its owner alone, whatever it replaces
} OutputFile;

// For a check before the work is done. Returns false with the cause in `error`.
bool output_is_allowed(const OutputFile *output, Text *error);

// Checks again, and writes all of the text or nothing. Returns false with the cause in `error`.
bool output_write(const OutputFile *output, const Text *text, Text *error);
