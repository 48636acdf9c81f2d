// Finds a kernel in a program's SASS, and matches the two up.
#pragma once

#include "common/emulator/observers/timing/compiled.h"

// NULL if the listing lacks the kernel.
CompiledKernel *compiled_kernel_find(const char *listing, const Kernel *kernel);
void compiled_kernel_free(CompiledKernel *compiled);
