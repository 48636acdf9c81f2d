// What all labs of one grading run share: the machine, its ceilings, and the seed.
#pragma once

#include <stdint.h>

#include "common/probe/probe.h"
#include "grader/backend/build/build.h"
#include "grader/judge/trial/turns.h"
#include "grader/os/gpu.h"

typedef struct {
  char *label;
  double seconds;
} FullRun;

// Fill in the first group; the rest starts as zero.
typedef struct {
  const Paths *paths;
  Toolchain toolchain;
  Gpu gpu; // `found` is false if the GPU is not to be used
  uint64_t seed;
  bool is_full;
  Turns turns;

  Build probes[TARGET_PLUGIN]; // built when first needed
  Ceilings cpu_ceilings, gpu_ceilings;
  FullRun *full_runs;
  size_t full_run_count;
} Session;

// A build with the harness in it, to which the caller adds what the harness will call.
Build harness_build(const Session *session, Target target);
void add_kit_source(Build *build, const Session *session, const char *path_in_kit);

// Both return NULL with the cause in `error`.
const char *probe_program(Session *session, Target target, Text *error);
const Ceilings *measured_ceilings(Session *session, Target target, Text *error);

void session_free(Session *session);
