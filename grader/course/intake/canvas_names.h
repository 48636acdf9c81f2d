// Canvas's file names. Their numbers stand between parts that may hold numbers too, so many a name
// can be read in several ways, and many a name that is not Canvas's can be read in one.
#pragma once

#include "grader/course/intake/expectations.h"

// Adds to `owners` as read_platform_names does.
void read_canvas_names(const Expectations *expected, const StringList *files, size_t work_count,
                       json_t *owners);
