// How many blocks of a kernel fit on one multiprocessor.
#pragma once

#include "common/diag/estimate.h"
#include "common/emulator/card/profile.h"

// Each has an equal share of an SM's registers, and whole warps of its own.
enum { WARP_SCHEDULERS = 4 };

// What the compiler has settled for a kernel.
typedef struct {
  uint32_t registers;    // for each thread; 0 if unknown
  uint32_t max_threads;  // from __launch_bounds__, or 0
  uint32_t barriers;     // __syncthreads is one; named barriers are more
  uint32_t architecture; // that it was compiled for: 90 for sm_90
  uint32_t frame_bytes;  // of each thread's local memory
} KernelResources;

// Code that was compiled for another card would have other registers on this one. Its blocks lack
// registers only if they need clearly more than the card has.
bool occupancy_lacks_registers(const Profile *profile, KernelResources kernel, uint32_t threads);

// As the program is told them. A block of so many threads can always be launched.
uint32_t occupancy_max_threads(const Profile *profile, KernelResources kernel);
uint32_t occupancy_registers(const Profile *profile, KernelResources kernel);

typedef struct {
  uint32_t blocks;
  OccupancyLimiter limiter; // of resources that allow equally few, the first
} Occupancy;

// `shared_bytes` is a block's static and dynamic shared memory.
Occupancy occupancy_of(const Profile *profile, KernelResources kernel, uint32_t threads,
                       uint64_t shared_bytes);
