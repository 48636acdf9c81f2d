// Whose each file of a download is. The download is read as a whole: a folder may be a student's,
// or may only hold students, as a section's does.
#pragma once

#include "grader/course/intake/expectations.h"
#include "grader/course/intake/walk.h"

typedef struct {
  const Expectations *expected;
  const char *download; // its path
  json_t *tree;         // a folder is an object, and anything else its EntryKind
  json_t *owners;       // under the path of each student's folder or file; see platform_names.h
} DownloadLayout;

// Returns false with the cause in `error`. Call layout_free either way.
bool layout_read(DownloadLayout *layout, const Expectations *expected, const char *download,
                 Text *error);
void layout_free(DownloadLayout *layout);

// NULL for what is no one's. `file` is set to the student's own path for the entry, which is "" for
// their folder itself and for a receipt.
const json_t *layout_owner(const DownloadLayout *layout, const char *path, const char **file);

// The download's name, which stays the same when a browser saves it again as "NAME (1).zip".
json_t *download_scope(const char *download);
