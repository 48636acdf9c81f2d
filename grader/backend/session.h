// What all labs of one grading run share: the machine, its ceilings, and the seed.
#pragma once

#include <stdint.h>

#include "common/probe/probe.h"
#include "grader/backend/list.h"

typedef struct {
  char *label;
  double seconds;
} FullRun;

// The grader's own program for one back end, and what it has measured.
typedef struct {
  const Backend *backend;
  Build build; // made when first needed
  Ceilings ceilings;
} Probe;

// Fill in the first group; the rest starts as zero.
typedef struct Session {
  const Paths *paths;
  Toolchain toolchain;
  Gpu gpu; // `found` is false if the GPU is not to be used
  uint64_t seed;
  bool is_full;
  bool shows_progress; // on stderr
  char *device;        // the card that estimates are shown for; NULL for the H100
  Profile card;        // that one, if any was named
  Turns turns;

  Probe probes[MAX_BACKENDS];
  FullRun *full_runs;
  size_t full_run_count;
} Session;

// A build with the harness in it, to which the caller adds what the harness will call.
Build harness_build(const Session *session, const Backend *backend);

Probe *session_probe(Session *session, const Backend *backend);

// Both return NULL with the cause in `error`.
const char *probe_program(Session *session, const Backend *backend, Text *error);
const Ceilings *measured_ceilings(Session *session, const Backend *backend, Text *error);

void session_free(Session *session);
