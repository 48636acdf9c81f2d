// Archer finds races in OpenMP code. It tells ThreadSanitizer what LLVM's OpenMP runtime orders,
// and that runtime also serves what gcc has compiled.
#pragma once

#include "grader/backend/build/target.h"

bool has_parallel_region(const StringList *files);

// The folder with libarcher.so and libomp.so, which the caller frees; or NULL.
char *archer_find(const Paths *paths);

// Has the build look for races, in place of invalid accesses. Returns false if Archer is missing.
bool archer_prepare(const Paths *paths, Build *build);

extern const char NO_ARCHER_ADVICE[];
