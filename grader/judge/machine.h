// Describes a run and its machine, for the record.
#pragma once

#include <jansson.h>

#include "grader/backend/session.h"

uint64_t fresh_seed(void);

// A run as JSON, but for its results: format, time, seed, machine, and an empty "labs".
json_t *run_describe(const Session *session);

// Adds what grading has measured since: the ceilings, and the table of --full.
void run_add_measurements(json_t *run, const Session *session);
