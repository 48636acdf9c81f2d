// One lab's feedback as a zip whose names tell Canvas or Moodle whose each file is.
#pragma once

#include "grader/course/gradebook/gradebook.h"

// Appends the zip's bytes, and says in `remarks` who is left out. Returns false with the cause in
// `error`.
bool export_feedback_zip(Text *zip, Gradebook *book, const json_t *labs, Text *remarks,
                         Text *error);
