// What one machine grades with: its sandbox, and a bench for each GPU or else one with none.
#pragma once

#include "grader/course/scheduler/plan.h"
#include "grader/judge/trial/session.h"
#include "grader/lab/catalog.h"

typedef struct {
  Session session;
  char *gpu; // for CUDA_VISIBLE_DEVICES, or NULL to leave that as it is
  FILE *gpu_lock;
  size_t busy; // tasks that use it now
} Bench;

typedef struct {
  Paths paths; // with the sandbox
  Sandbox sandbox;
  Catalog catalog; // the labs of the plan
  Bench *benches;
  size_t count;
  FILE *gate_lock, *cores_lock;
} Benches;

// Measures the ceilings first, so that all students start from the same. Prints its own errors and
// returns an exit status. Call benches_free either way.
int benches_prepare(Benches *benches, const Paths *paths, const Plan *plan);
void benches_free(Benches *benches);
