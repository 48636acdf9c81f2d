// C with OpenMP on this processor: checked by the sanitizers, and then timed.
#pragma once

#include "grader/backend/backend.h"

extern const Target TARGET_CPU;
extern const Backend CPU_BACKEND;
