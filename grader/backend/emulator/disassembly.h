// A built program's machine code as text, which the emulated device needs to estimate times.
#pragma once

#include "common/base/text.h"
#include "grader/backend/build/toolchain.h"
#include "grader/os/string_list.h"

// Runs nvdisasm on each cubin in `program`: through the cache, and in the sandbox if `paths` has
// one. That takes half a second however small the code is. The caller frees the result, which is
// NULL after a failure, with the cause in `error`.
char *disassemble(const Paths *paths, const Toolchain *toolchain, const char *program, Text *error);

// Beside nvcc, in the kit's .toolkit/ or on PATH; or NULL. The caller frees it.
char *find_nvdisasm(const Paths *paths, const Toolchain *toolchain);

// Whether one of these object files asks for the time between two events.
bool reads_event_clock(const StringList *objects);
