// A C library for the grader itself to load, as a lab's check.c is.
#pragma once

#include "grader/backend/build/target.h"

extern const Target TARGET_PLUGIN;
