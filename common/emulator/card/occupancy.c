#include "common/emulator/card/occupancy.h"

#include "common/emulator/abi/block_limits.h"

// The units in which a multiprocessor hands out its resources.
enum {
  REGISTER_GRAIN = 256,
  SHARED_GRAIN = 128,
  THREAD_REGISTER_GRAIN = REGISTER_GRAIN / WARP_LANES
};

// Each has an equal share of the registers, and whole warps of its own.
enum { SCHEDULERS = 4 };

static uint64_t round_up(uint64_t count, uint64_t grain) {
  return (count + grain - 1) / grain * grain;
}

static uint32_t least(uint64_t a, uint64_t b) { return (uint32_t)(a < b ? a : b); }

static uint64_t warp_registers(uint32_t registers) {
  return round_up((uint64_t)registers * WARP_LANES, REGISTER_GRAIN);
}

static uint64_t warps_of(uint32_t threads) { return round_up(threads, WARP_LANES) / WARP_LANES; }

bool occupancy_lacks_registers(const Profile *profile, KernelResources kernel, uint32_t threads) {
  enum { OLDEST_LIKE_MAJOR = 7 }; // older cards have another instruction set
  double slack =
      profile->attributes[ATTRIBUTE_ComputeCapabilityMajor] >= OLDEST_LIKE_MAJOR ? 1.25 : 2;
  return (double)(warps_of(threads) * warp_registers(kernel.registers)) >
         slack * profile->attributes[ATTRIBUTE_MaxRegistersPerBlock];
}

uint32_t occupancy_max_threads(const Profile *profile, KernelResources kernel) {
  uint32_t limit = profile->attributes[ATTRIBUTE_MaxThreadsPerBlock];
  if (kernel.max_threads) limit = least(limit, kernel.max_threads);
  if (!occupancy_lacks_registers(profile, kernel, limit)) return limit;
  uint64_t warps =
      profile->attributes[ATTRIBUTE_MaxRegistersPerBlock] / warp_registers(kernel.registers);
  if (warps > SCHEDULERS) warps -= warps % SCHEDULERS;
  return least(limit, warps * WARP_LANES);
}

uint32_t occupancy_registers(const Profile *profile, KernelResources kernel) {
  uint64_t threads = round_up(occupancy_max_threads(profile, kernel), WARP_LANES);
  if (threads == 0) return kernel.registers;
  uint64_t most = profile->attributes[ATTRIBUTE_MaxRegistersPerBlock] / threads;
  return least(kernel.registers, most / THREAD_REGISTER_GRAIN * THREAD_REGISTER_GRAIN);
}

uint32_t occupancy_blocks(const Profile *profile, uint32_t threads, uint32_t registers,
                          uint64_t shared_bytes) {
  const int *limits = profile->attributes;
  if (threads == 0 || threads > (uint32_t)limits[ATTRIBUTE_MaxThreadsPerBlock] ||
      shared_bytes > (uint64_t)limits[ATTRIBUTE_MaxSharedMemoryPerBlockOptin])
    return 0;
  uint64_t warps = warps_of(threads);
  uint32_t blocks = least(limits[ATTRIBUTE_MaxBlocksPerMultiprocessor],
                          limits[ATTRIBUTE_MaxThreadsPerMultiProcessor] / WARP_LANES / warps);
  uint64_t block_registers = warps * warp_registers(registers);
  if (block_registers)
    blocks = least(blocks, limits[ATTRIBUTE_MaxRegistersPerMultiprocessor] / block_registers);
  uint64_t block_shared =
      round_up(shared_bytes + limits[ATTRIBUTE_ReservedSharedMemoryPerBlock], SHARED_GRAIN);
  if (block_shared)
    blocks = least(blocks, limits[ATTRIBUTE_MaxSharedMemoryPerMultiprocessor] / block_shared);
  return blocks;
}
