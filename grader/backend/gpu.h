// CUDA on a real card, with the real runtime.
#pragma once

#include "grader/backend/backend.h"

extern const Target TARGET_GPU;
extern const Backend GPU_BACKEND;
