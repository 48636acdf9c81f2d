// Brings the files that a workspace was given up to the kit's, and leaves the student's work alone.
#pragma once

#include "grader/lab/catalog.h"

// Both take the kit's `files` as list_lab_contents gives them.

// Notes which of them the workspace has as the kit has them. Only so can a later update tell an
// old starter from work.
bool record_given_files(const char *workspace, const char *kit, const StringList *files,
                        Text *error);

// Adds a line to `report` for each file that differs from the kit's.
bool update_given_files(const char *workspace, const char *kit, const Catalog *catalog,
                        const StringList *files, Text *report, Text *error);
