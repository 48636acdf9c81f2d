// A starter as it was handed out, even where the student edits the kit's own copy.
#pragma once

#include "grader/lab/lab.h"
#include "grader/os/paths.h"

// `work_path` is the student's copy of `file`. Fails with the cause in `error`.
bool find_starter(const Paths *paths, const Lab *lab, const char *file, const char *work_path,
                  Text *starter, Text *error);
