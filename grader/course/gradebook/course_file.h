// DIR/course.ini: how a term's grades count. docs/course-file.md has its keys. As JSON it is
//
//   {"course": {...}, "lab": {LAB: {...}}, "group": {NAME: {...}}, "student": {WHO: {...}}}
//
// with each value under its key, and a lab always under its whole name.
#pragma once

#include <jansson.h>

#include "grader/os/string_list.h"

#define COURSE_FILE_NAME "course.ini"

// The lists hold labs' whole names. Returns NULL with "LINE: cause" in `error`.
json_t *course_parse(const char *text, const StringList *graded_labs, const StringList *kit_labs,
                     Text *error);

// The keys of [course], and of a [lab]. Each may be NULL, which reads as no keys.
const json_t *course_rules(const json_t *course);
const json_t *lab_rules(const json_t *course, const char *lab);

// The value of [course] labs, for the caller to free; or NULL. It is needed before the rest can be
// parsed, which names labs.
char *course_labs_folder(const char *text);
