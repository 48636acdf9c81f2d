// A whole class as a page, for its instructor.
#pragma once

#include <jansson.h>

#include "common/base/text.h"

// `entries` is an array of {student, result}, with one for each student and lab.
// `pairs` are the similar hand-ins, the closest first, or NULL if they were not looked for:
// [{"lab", "score", "names", "texts"}].
void write_class_report(Text *page, const json_t *entries, const json_t *pairs);
