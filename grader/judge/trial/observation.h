// What the emulated device saw. On hardware there is nothing to see.
#pragma once

#include "grader/judge/trial/trial.h"

// Fetches all that has happened since the last time. Returns false if that failed the trial.
bool observe_device(Trial *trial);
