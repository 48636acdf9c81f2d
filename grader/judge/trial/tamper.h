// Spoils a right answer after the call, to prove that a check would notice.
#pragma once

#include "common/check/check.h"

typedef enum {
  TAMPER_NONE,
  TAMPER_ZEROS,
  TAMPER_NAN,
  TAMPER_COPY, // of the first input
  TAMPER_HALF, // rounds to half precision: the best that arithmetic in halves could do
  TAMPER_COUNT
} Tamper;

// Such as "all zeros".
const char *tamper_name(Tamper tamper);

// Returns whether any output was changed.
bool tamper_with_outputs(Tamper tamper, const Buffer *buffers, size_t count);
