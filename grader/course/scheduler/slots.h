// What one machine grades with: its sandbox, and a slot for each GPU or else one with none.
#pragma once

#include "grader/backend/session.h"
#include "grader/course/scheduler/plan.h"
#include "grader/lab/catalog.h"

typedef struct {
  Session session;
  char *gpu; // for CUDA_VISIBLE_DEVICES, or NULL to leave that as it is
  FILE *gpu_lock;
  size_t busy; // tasks that use it now
} WorkerSlot;

typedef struct {
  Paths paths; // with the sandbox
  Sandbox sandbox;
  Catalog catalog; // the labs of the plan
  WorkerSlot *slots;
  size_t count;
  FILE *gate_lock, *cores_lock;
} WorkerSlots;

// Measures the ceilings first, so that all students start from the same. Prints its own errors and
// returns an exit status. Call slots_free either way.
int slots_prepare(WorkerSlots *slots, const Paths *paths, const Plan *plan);
void slots_free(WorkerSlots *slots);
