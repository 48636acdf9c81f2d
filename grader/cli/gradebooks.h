// What the commands that take a class's folder share. Each that returns an exit status prints its
// own errors.
#pragma once

#include "grader/course/gradebook/gradebook.h"
#include "grader/os/paths.h"
#include "grader/os/string_list.h"

typedef enum { FOR_READING, FOR_WRITING } GradebookUse;

// With its course file. Call gradebook_close either way.
int open_class_folder(Gradebook *book, const Paths *paths, const char *folder, GradebookUse use);

// EXIT_FAULT if the gradebook has failed, EXIT_USAGE if there is an `error`, which it frees.
int status_after(const Gradebook *book, Text *error);

// Those that `queries` name, or all, as gradebook_labs has them. A bad name sets `error`.
json_t *chosen_labs(Gradebook *book, const StringList *queries, Text *error);

// For --encoding. Returns false after a usage error.
bool parse_encoding(const char *name);
