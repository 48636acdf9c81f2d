// Puts the course file (course_file.h) into force for a gradebook.
#pragma once

#include "grader/course/gradebook/gradebook.h"
#include "grader/os/string_list.h"

// Sets book->course from the file in `folder`. A lab in it may be the gradebook's or the kit's.
// Each returns false with the cause in `error`.
bool course_load(Gradebook *book, const char *folder, const char *kit, Text *error);

// The same from the text that the last run recorded, for what the grades were then.
void course_load_recorded(Gradebook *book, const char *kit);

// Finds the students whom it names, and adds to book->course, under each one's number:
// "by_student", which is their section, and "group_of". It is needed again after the roster has
// changed.
bool course_find_students(Gradebook *book, Text *error);

// Keeps the file's text with this run, if it has changed.
void course_record(Gradebook *book);

// Gives each of the stored `people` the group that it puts them in, if any.
void course_form_groups(const Gradebook *book, json_t *people);

// Adds the folder of labs that the course file names to the search path. Call it before any lab is
// looked for.
bool course_add_own_labs(const char *folder, Text *error);
