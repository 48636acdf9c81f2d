// Visits the files of a folder or an archive. Nothing is unpacked under a name that an archive
// gives, and no link is followed, so a hand-in can neither write nor read outside itself.
#pragma once

#include <stdint.h>

#include "common/base/text.h"

typedef enum {
  ENTRY_FILE,
  ENTRY_FOLDER,
  ENTRY_LINK,
  ENTRY_UNREADABLE,
  ENTRY_CLUTTER, // hidden, or a Mac's resource fork; it has no path, but takes time to unpack
} EntryKind;

typedef struct {
  const char *path; // from the top, in clean UTF-8 with forward slashes
  EntryKind kind;
  uint64_t bytes;  // as it claims
  double modified; // likewise, in seconds since 1970

  // One of the two says where its contents are.
  const char *on_disk;
  struct archive *archive;
} WalkEntry;

// Returns whether to go on.
typedef bool EntryVisitor(const WalkEntry *entry, void *context);

// Both return false with the cause in `error` if the archive is damaged or the folder cannot be
// read.
bool walk_path(const char *path, EntryVisitor *visit, void *context, Text *error);
bool walk_archive_bytes(const Text *bytes, EntryVisitor *visit, void *context, Text *error);

// Only while the entry is being visited. Returns false with the cause in `error`.
bool entry_read(const WalkEntry *entry, size_t max_bytes, Text *contents, Text *error);

// How much of the name is an archive's extension, such as ".tar.gz"; 0 if it is not one.
size_t archive_extension_length(const char *name);
