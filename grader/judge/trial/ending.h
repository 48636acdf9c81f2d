// Why a call did not come back.
#pragma once

#include "grader/judge/trial/trial.h"

// Fails the trial with the verdict that fits. `reply` is what came in place of the awaited one, or
// NULL if the program ended.
void explain_ending(Trial *trial, const Reply *reply);
