// The names that course platforms give to the files of a download.
#pragma once

#include "grader/course/intake/expectations.h"

// Reads the names in one folder together, since a layout counts only if the folder as a whole fits
// it. `work_count` is how many of them are, or hold, something to grade. Returns, under each name
// that is a platform's:
//
//   sender    see sender.h
//   file      the student's own name for it, or "" for a folder or a receipt
//   attempt   sorts a sender's attempts within the download, of which the last counts; or ""
//   time      when it was handed in, as the platform writes that; or ""
//   order     sorts a sender's hand-ins by age, or ""
//   late      true if the platform says so
json_t *read_platform_names(const Expectations *expected, const StringList *files,
                            const StringList *folders, size_t work_count);
