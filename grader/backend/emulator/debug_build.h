// What the checks learn from building a program's GPU code once more, with nvcc's -G. That is only
// ever a help, so whatever fails here gives nothing, and no error.
#pragma once

#include "grader/backend/build/target.h"

// The unoptimized PTX of those sources whose threads have arrays of their own, each ended by a zero
// byte. The caller frees it.
Text unoptimized_ptx(const Paths *paths, const Toolchain *toolchain, const Build *build);

// What readelf prints of a source's debugging information, or NULL. The caller frees it.
char *debug_listing(const Paths *paths, const Toolchain *toolchain, const Build *build,
                    const char *source);
