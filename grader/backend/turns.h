// How graders that run side by side take turns, so that a timed run has its hardware to itself.
// The turns are locks on files, which the kernel frees however a grader ends.
#pragma once

#include <stdbool.h>

// `Turns turns = {0}` is a grader that runs alone.
typedef struct {
  bool is_shared;
  int gate, cores, gpu;
} Turns;

// Waits until no run is being timed on the cores. `files` are the three locks, in the order of
// Turns. Returns false with the cause in errno.
bool turns_join(Turns *turns, const int files[3]);

// Waits until every other grader has finished or is waiting too.
void turns_take_cores(const Turns *turns);
void turns_share_cores(const Turns *turns);

void turns_take_gpu(const Turns *turns);
void turns_leave_gpu(const Turns *turns);
