// The hand-ins whose owners are not all known.
#pragma once

#include "grader/course/gradebook/gradebook.h"

// [{"id", "name", "lab"}], each with its link's details (links.h), but with the candidates as
// `students` (from list_students) has them.
json_t *open_questions(Gradebook *book, const json_t *students);

// One of those, as a line.
void render_question(Text *text, const json_t *question);
