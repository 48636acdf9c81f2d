// The rules are those of the toolkit's cuda_occupancy.h.
#include "common/emulator/card/occupancy.h"

#include "common/emulator/abi/block_limits.h"

// A warp's registers come in units of this many.
enum { REGISTER_GRAIN = 256, THREAD_REGISTER_GRAIN = REGISTER_GRAIN / WARP_LANES };

static uint64_t round_up(uint64_t count, uint64_t grain) {
  return (count + grain - 1) / grain * grain;
}

static uint32_t least(uint64_t a, uint64_t b) { return (uint32_t)(a < b ? a : b); }

static uint64_t warps_of(uint32_t threads) { return round_up(threads, WARP_LANES) / WARP_LANES; }

// How many warps find room in `pool`, which the schedulers divide between them.
static uint64_t warps_that_fit(uint64_t pool, uint32_t registers) {
  if (!registers) return UINT32_MAX;
  uint64_t each = round_up((uint64_t)registers * WARP_LANES, REGISTER_GRAIN);
  uint64_t warps = pool / WARP_SCHEDULERS / each * WARP_SCHEDULERS;
  return warps ? warps : pool / each; // an old card has one scheduler
}

bool occupancy_lacks_registers(const Profile *profile, KernelResources kernel, uint32_t threads) {
  enum { OLDEST_LIKE_CAPABILITY = 70 }; // older cards have another instruction set
  uint32_t capability = profile_capability(profile);
  uint64_t pool = profile->attributes[ATTRIBUTE_MaxRegistersPerBlock];
  if (kernel.architecture != capability)
    pool += capability >= OLDEST_LIKE_CAPABILITY ? pool / 4 : pool;
  return warps_of(threads) > warps_that_fit(pool, kernel.registers);
}

uint32_t occupancy_max_threads(const Profile *profile, KernelResources kernel) {
  uint32_t limit = profile->attributes[ATTRIBUTE_MaxThreadsPerBlock];
  if (kernel.max_threads) limit = least(limit, kernel.max_threads);
  if (!occupancy_lacks_registers(profile, kernel, limit)) return limit;
  uint64_t pool = profile->attributes[ATTRIBUTE_MaxRegistersPerBlock];
  return least(limit, warps_that_fit(pool, kernel.registers) * WARP_LANES);
}

uint32_t occupancy_registers(const Profile *profile, KernelResources kernel) {
  uint64_t threads = round_up(occupancy_max_threads(profile, kernel), WARP_LANES);
  if (threads == 0) return kernel.registers;
  uint64_t most = profile->attributes[ATTRIBUTE_MaxRegistersPerBlock] / threads;
  return least(kernel.registers, most / THREAD_REGISTER_GRAIN * THREAD_REGISTER_GRAIN);
}

static uint64_t blocks_by_registers(const Profile *profile, KernelResources kernel,
                                    uint32_t threads) {
  uint32_t registers = occupancy_registers(profile, kernel);
  if (occupancy_lacks_registers(profile, kernel, threads)) return 0;
  return warps_that_fit(profile->attributes[ATTRIBUTE_MaxRegistersPerMultiprocessor], registers) /
         warps_of(threads);
}

static uint64_t blocks_by_shared_memory(const Profile *profile, uint64_t bytes) {
  const int *limits = profile->attributes;
  if (bytes > (uint64_t)limits[ATTRIBUTE_MaxSharedMemoryPerBlockOptin]) return 0;
  uint64_t grain = profile_capability(profile) >= 80 ? 128 : 256;
  bytes = round_up(bytes + limits[ATTRIBUTE_ReservedSharedMemoryPerBlock], grain);
  return bytes ? limits[ATTRIBUTE_MaxSharedMemoryPerMultiprocessor] / bytes : UINT32_MAX;
}

// From Hopper on, the blocks of an SM draw their barriers from one pool.
static uint64_t blocks_by_barriers(const Profile *profile, uint32_t barriers) {
  enum { MOST_BLOCKS = 32 }; // SMs that hold so many have two barriers for each, and others one
  uint32_t blocks = profile->attributes[ATTRIBUTE_MaxBlocksPerMultiprocessor];
  if (!barriers || profile_capability(profile) < 90) return UINT32_MAX;
  return (blocks == MOST_BLOCKS ? 2 * blocks : blocks) / barriers;
}

Occupancy occupancy_of(const Profile *profile, KernelResources kernel, uint32_t threads,
                       uint64_t shared_bytes) {
  const int *limits = profile->attributes;
  if (threads == 0 || threads > (uint32_t)limits[ATTRIBUTE_MaxThreadsPerBlock])
    return (Occupancy){0, OCCUPANCY_WARPS};
  const uint64_t blocks[OCCUPANCY_LIMITER_COUNT] = {
      [OCCUPANCY_WARPS] =
          limits[ATTRIBUTE_MaxThreadsPerMultiProcessor] / WARP_LANES / warps_of(threads),
      [OCCUPANCY_BLOCKS] = limits[ATTRIBUTE_MaxBlocksPerMultiprocessor],
      [OCCUPANCY_REGISTERS] = blocks_by_registers(profile, kernel, threads),
      [OCCUPANCY_SHARED_MEMORY] = blocks_by_shared_memory(profile, shared_bytes),
      [OCCUPANCY_BARRIERS] = blocks_by_barriers(profile, kernel.barriers)};
  OccupancyLimiter limiter = OCCUPANCY_WARPS;
  for (OccupancyLimiter other = limiter; other < OCCUPANCY_LIMITER_COUNT; other++)
    if (blocks[other] < blocks[limiter]) limiter = other;
  return (Occupancy){(uint32_t)blocks[limiter], limiter};
}
