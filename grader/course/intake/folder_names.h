// What the name of a folder or an archive says, and what it does not.
#pragma once

#include "grader/lab/catalog.h"

// Whether it is a name that anyone might give a folder: "src", "Lab 3", "late", "2026-10-01".
bool is_generic_name(const Catalog *kit, const char *name);

// How much of the name's start is an assignment's title with its separator: the "lab3-saxpy-" of
// "lab3-saxpy-jroe". 0 if none, and the whole length if there is nothing else.
size_t title_length(const Catalog *kit, const char *name);

// How much of the start of all `names` is one title, because so many share it. 0 if none.
size_t shared_title_length(const StringList *names);

// The length of the name without a date at its end.
size_t undated_length(const char *name);

// Whether the text starts with a date, such as "2026_10_01" or "20261001_235900".
bool starts_with_date(const char *text);
