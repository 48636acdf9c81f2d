// Whether this process really gets the cores that it may run on.
#pragma once

typedef struct {
  double seconds, denied_seconds;
} Contention;

// Keeps every core busy for a moment, and returns how long the worst served of them was denied: by
// other programs, a CPU quota or a hypervisor. It says nothing of how fast the cores are.
Contention sample_contention(void);
