// What every export needs to say about a student, or about one lab's entry (standing.h). A plain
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

#define EARLIER_VERSION_NOTE "This grade comes from an earlier version of the lab."

// Adds a sentence to the entry's "intake".
void add_note(json_t *entry, const char *format, ...) PRINTF_LIKE(2);

// "6/8", or what stands in the place of a grade: "missing".
Label grade_label(const json_t *entry);

// Why the grade, or the lack of one, must not go out, as a clause; or NULL.
const char *why_not_final(const json_t *entry);

// The strings of an array, with spaces between. The caller frees it.
char *join_sentences(const json_t *entry, const char *key);

// All that the student is told, as plain text.
void render_entry(Text *text, const json_t *entry);
