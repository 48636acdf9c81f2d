// The compilers' command lines, without their output files.
#pragma once

#include "grader/backend/build/build.h"

StringList compile_command(const Paths *paths, const Toolchain *toolchain, const Build *build,
                           const char *source, bool is_kit_source);
StringList link_command(const Toolchain *toolchain, const Build *build, const StringList *objects);

bool needs_nvcc(Target target);
