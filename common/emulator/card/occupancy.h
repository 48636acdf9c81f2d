// How many blocks of a kernel fit on one multiprocessor.
#pragma once

#include "common/emulator/card/profile.h"

// What the compiler has settled for a kernel.
typedef struct {
  uint32_t registers;   // for each thread; 0 if unknown
  uint32_t max_threads; // from __launch_bounds__, or 0
} KernelResources;

// The kernel's registers were allotted for capability 8.0, and another card's would differ. So a
// block lacks registers only if it needs clearly more than the card has.
bool occupancy_lacks_registers(const Profile *profile, KernelResources kernel, uint32_t threads);

// As the program is told them. A block of so many threads can always be launched.
uint32_t occupancy_max_threads(const Profile *profile, KernelResources kernel);
uint32_t occupancy_registers(const Profile *profile, KernelResources kernel);

// With `registers` 0 they are left out of account.
uint32_t occupancy_blocks(const Profile *profile, uint32_t threads, uint32_t registers,
                          uint64_t shared_bytes);
