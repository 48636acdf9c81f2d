// What time_case and score_timing do in a rehearsal (trial.h).
#pragma once

#include "grader/judge/trial/trial.h"

// Runs nothing, and returns a stand-in by which rehearse_scored_case knows the case.
Timing defer_case(Rehearsal *rehearsal, CaseFunction *run_case, size_t size);
void rehearse_scored_case(Trial *trial, const char *label, size_t size, Timing timing, Work work);

// How many times as much work the first is.
double work_ratio(Work larger, Work smaller);

void rehearsal_free(Rehearsal *rehearsal);
