// Places in the CUDA source, as -lineinfo records them.
#pragma once

#include <stdint.h>

// Lives as long as its module.
typedef struct SourcePosition {
  const char *file; // "" when the PTX does not say
  uint32_t line, column;
  const struct SourcePosition *inlined_at; // the call that this code was inlined into, or NULL
} SourcePosition;
