// Builds the cudart shim as a library, for the toolkit at hand.
#pragma once

#include "grader/backend/build/toolchain.h"

#define SHIM_LIBRARY "libcudart.a"

// Returns a folder of the cache that holds the shim under the real runtime's names, so that a link
// line needs only `-L FOLDER -lcudart`; nvcc needs only the first. The caller frees the path.
// Returns NULL with the cause in `error`.
char *shim_library_folder(const Paths *paths, const Toolchain *toolchain, Text *error);
