// Turns sources into programs: in parallel, and through a cache.
#pragma once

#include "grader/backend/build/target.h"

void build_all(const Paths *paths, const Toolchain *toolchain, Build *const *builds, size_t count);
void build_free(Build *build);
