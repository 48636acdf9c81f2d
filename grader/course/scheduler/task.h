// Grades one task of a plan, in a process of its own: nothing piles up, and a crash is contained.
#pragma once

#include "grader/course/scheduler/slots.h"

// Returns the process, or -1 with the cause in errno.
pid_t task_start(WorkerSlots *slots, WorkerSlot *slot, const Plan *plan, size_t index);

// Takes the process's wait status. If it died, this leaves a fault as its result. Returns false,
// with the cause in errno, if the result could not be written.
bool task_finish(const WorkerSlots *slots, const Plan *plan, size_t index, int wait_status);
