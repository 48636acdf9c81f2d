// Every back end, and which of them a lab gets.
#pragma once

#include "grader/backend/backend.h"

enum { MAX_BACKENDS = 8 };

extern const Backend *const BACKENDS[]; // ends in NULL

// Where the lab's code runs under the checkers.
const Backend *checking_backend(const Lab *lab);

// The hardware that it is timed on; NULL if this machine has none.
const Backend *timing_backend(const Lab *lab, const Gpu *gpu);
