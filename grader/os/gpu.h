// Whether this machine has a usable NVIDIA GPU, asked of the driver itself.
#pragma once

#include <stdbool.h>

typedef struct {
  bool found;
  int count;
  int capability; // of the first device: 86 is compute capability 8.6
  char name[256];
  char why_not[256];
} Gpu;

// Call before any thread is started. It asks in a child process, so that a broken driver cannot
// take the grader down, and so that the grader never holds the GPU.
Gpu gpu_find(void);
