// What the emulated device saw. On hardware there is nothing to see.
#pragma once

#include "grader/judge/trial/trial.h"

// Fetches all that has happened since the last time. Returns false if that failed the trial.
bool observe_device(Trial *trial);

// An uninitialized result becomes a finding only once the harness has fetched it. This adds such
// findings, and leaves what the call was seen to do as it is.
bool observe_retrieval(Trial *trial);
