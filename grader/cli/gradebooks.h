// What the commands that take a class's folder share. Each prints its own errors and returns an
// exit status.
#pragma once

#include "grader/course/gradebook/gradebook.h"

typedef enum { FOR_READING, FOR_WRITING } GradebookUse;

// Call gradebook_close either way.
int open_class_folder(Gradebook *book, const char *folder, GradebookUse use);

// EXIT_FAULT if the gradebook has failed, EXIT_USAGE if there is an `error`, which it frees.
int status_after(const Gradebook *book, Text *error);
