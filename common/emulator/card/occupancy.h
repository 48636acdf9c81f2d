// How many blocks of a kernel fit on one multiprocessor.
#pragma once

#include "common/emulator/card/profile.h"
#include "common/emulator/device/modules.h"

// The kernel's registers were allotted for capability 8.0, and another card's would differ. So a
// block lacks registers only if it needs clearly more than the card has.
bool occupancy_lacks_registers(const Profile *profile, const LoadedKernel *loaded,
                               uint32_t threads);

// As the program is told them. A block of so many threads can always be launched.
uint32_t occupancy_max_threads(const Profile *profile, const LoadedKernel *loaded);
uint32_t occupancy_registers(const Profile *profile, const LoadedKernel *loaded);

// With `registers` 0 they are left out of account.
uint32_t occupancy_blocks(const Profile *profile, uint32_t threads, uint32_t registers,
                          uint64_t shared_bytes);
