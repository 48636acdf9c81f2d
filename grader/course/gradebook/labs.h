// What a gradebook knows of each lab: its points, its version, and whether it takes hand-ins.
#pragma once

#include "grader/course/gradebook/gradebook.h"
#include "grader/lab/lab.h"

// In course order: [{"lab", "title", "version", "points", "is_closed"}]. "points" has each part's.
json_t *gradebook_labs(Gradebook *book);

// The one of that very name, or NULL. It belongs to `labs`.
json_t *lab_called(const json_t *labs, const char *name);

// The one that the user means by `query`, or NULL with the cause in `error`.
json_t *lab_meant(const json_t *labs, const char *query, Text *error);

// Notes the lab as the kit has it now. If its points have changed, each of its grades is rescaled.
void record_lab(Gradebook *book, const Lab *lab, const char *version);

void record_closing(Gradebook *book, const char *lab, bool is_closed);
