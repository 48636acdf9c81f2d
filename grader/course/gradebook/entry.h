// What every export needs to say about a student, or about one lab's entry (gradebook.h). A plain
// result serves as an entry too.
#pragma once

#include <jansson.h>

#include "common/base/text.h"

typedef struct {
  char text[256];
} Label;

// "Jane Roe (4107)"
Label student_label(const json_t *student);

bool is_in_state(const json_t *entry, const char *state);

// The maximum to scale by. A timing that was doubted leaves a result's own maximum, but here it
// stays in: otherwise a forged clock would turn 6 of 10 into 6 of 6.
double possible_points(const json_t *entry);

// The strings of an array, with spaces between. The caller frees it.
char *join_sentences(const json_t *entry, const char *key);

// All that the student is told, as plain text.
void render_entry(Text *text, const json_t *entry);
