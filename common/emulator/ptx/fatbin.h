// Finds the PTX and the machine code in the fat binary that nvcc embeds in a program.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "common/base/text.h"

#define FATBIN_MAGIC 0xBA55ED50u

// `bytes` starts at the header whose magic number is 0xBA55ED50, and need not be trustworthy.
// Appends the PTX for the highest architecture to `ptx`, and any machine code to `cubin`; or
// returns false with the cause in `error`.
bool fatbin_extract(const void *bytes, size_t count, Text *ptx, Text *cubin, Text *error);
