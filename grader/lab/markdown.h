// The files that a handout refers to.
#pragma once

#include "grader/os/string_list.h"

// Adds the targets of the page's links and images to `links`, and to `words` all else in it that
// looks like a file's name. A page that cannot be read adds nothing.
void read_markdown_references(const char *path, StringList *links, StringList *words);
