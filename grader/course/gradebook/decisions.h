// What an instructor asks of `gpulab adjust`, checked and turned into adjustments.
#pragma once

#include "grader/course/gradebook/gradebook.h"

// As it was typed. What was not given is NULL.
typedef struct {
  const char *student, *lab;
  const char *points, *restore, *why;
} Decision;

bool is_a_change(const Decision *decision);

typedef struct {
  Gradebook *book;
  json_t *labs, *students;
} Decider;

Decider decider_begin(Gradebook *book);
void decider_end(Decider *decider);

// Carries it out, and appends the student's record for the lab to `report`. Returns false with the
// cause in `error`.
bool decide(Decider *decider, const Decision *decision, Text *report, Text *error);
