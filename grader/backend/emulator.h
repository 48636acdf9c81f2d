// CUDA on the emulated device, with the cudart shim for a runtime.
#pragma once

#include "grader/backend/backend.h"

// The emulator always gets code for this capability, so that counts agree on every machine.
enum { EMULATED_CAPABILITY = 80 };

extern const Target TARGET_EMULATOR;
extern const Backend EMULATOR_BACKEND;
