// DIR/feedback/, with a file for each student. A file there that someone has edited is left alone.
#pragma once

#include "grader/course/gradebook/gradebook.h"
#include "grader/os/string_list.h"

// Brings the files up to date, and says in `remarks` where one was not gpulab's to replace. Returns
// false with the cause in book->error.
bool write_feedback_files(Gradebook *book, const char *out, StringList *remarks);

// All that a student (standing.h) is told, as plain text.
void render_feedback(Text *text, const json_t *student);
