// A case's buffers on their way to the program and back.
#pragma once

#include "grader/judge/trial/trial.h"

// Lays the buffers out between guard zones and describes them in `request`.
bool arena_load(Trial *trial, Request *request);

// Fails the case if an input was changed, and marks it unsafe if a guard zone was.
void arena_inspect(Trial *trial, const Request *request);
