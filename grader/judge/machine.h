// Chooses what a run grades on, and describes it for the record.
#pragma once

#include <jansson.h>

#include "grader/judge/trial/session.h"
#include "grader/lab/catalog.h"

typedef enum { USE_GPU_IF_ANY, USE_GPU_OR_FAIL, USE_NO_GPU } GpuPolicy;

// Fills in the toolchain and the GPU. Call it before any thread is started. Returns false with the
// cause in `message`; on success, `message` may say why a GPU that is there goes unused.
bool machine_prepare(Session *session, const Catalog *catalog, GpuPolicy policy, Text *message);

uint64_t fresh_seed(void);

// A run as JSON, but for its results: format, time, seed, machine, and an empty "labs".
json_t *run_describe(const Session *session);

// Adds what grading has measured since: the ceilings, and the table of --full.
void run_add_measurements(json_t *run, const Session *session);
