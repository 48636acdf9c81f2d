// What an instructor asks of `gpulab adjust`, checked and turned into adjustments.
#pragma once

#include "grader/course/gradebook/students.h"

// A decision is an object of text, as it was typed: "student", "lab", "why", and a value under each
// kind of adjustment (adjustments.h) that is asked for.
extern const char *const DECISION_KINDS[];

bool is_a_change(const json_t *decision);

// Reads a CSV file that has those words as its headings. Returns an array of decisions, each with
// its "line"; or NULL with the cause in `error`.
json_t *decisions_read(const char *path, Text *error);

// Carries it out, but for what already holds, and appends the student's record for the lab to
// `report`. Returns false with the cause in `error`.
bool decide(Gradebook *book, const StudentFinder *finder, const json_t *decision, Text *report,
            Text *error);
