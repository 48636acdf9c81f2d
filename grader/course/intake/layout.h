// Whose each file of a download is: Canvas, Moodle and Blackboard put that into its name, and
// otherwise each student has a folder or an archive.
#pragma once

#include "grader/course/intake/walk.h"
#include "grader/course/roster/roster.h"

// What a first look through the download found out. Start from `DownloadLayout layout = {.roster =
// ...}`.
typedef struct {
  const Roster *roster; // or NULL
  char *top_folder;     // that everything is in, if it is not a student's own
  bool has_no_top_folder;
  char *assignment; // what all of Blackboard's names start with
} DownloadLayout;

// An EntryVisitor for the first look.
bool layout_learn(const WalkEntry *entry, void *layout);
void layout_free(DownloadLayout *layout);

typedef struct {
  char *id, *name;
  char *attempt;    // its time, if the download has several
  const char *file; // the rest of the path; "" for the student's folder itself, or a receipt
  bool is_late;
} Owner;

// Returns false for a file that is no one's. Call owner_free either way.
bool layout_owner(const DownloadLayout *layout, const WalkEntry *entry, Owner *owner);
void owner_free(Owner *owner);
