// What a file's name and path say about the lab that it is for.
#pragma once

#include "grader/lab/catalog.h"

typedef enum {
  NAME_IS_UNRELATED,
  NAME_MENTIONS_IT, // "my_saxpy_final"
  NAME_IS_IT,       // but for letter case and a copy's mark, as in "SAXPY (2)"
} NameLikeness;

// Compares the two without their folders and extensions.
NameLikeness name_likeness(const char *path, const char *wanted);

// Whatever the letter case, and without the ".txt" that some editors add.
bool has_same_extension(const char *path, const char *wanted);
bool has_lab_extension(const Catalog *kit, const char *path);

// Whether it may be a program under an extension that no lab has: a .cpp, a backup, a document.
bool may_hold_code(const char *path);

bool is_header(const char *path);

bool is_below(const char *path, const char *folder);
