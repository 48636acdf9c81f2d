#include "common/emulator/device/duration.h"

#include "common/emulator/abi/block_limits.h"
#include "common/emulator/card/rates.h"

Engine command_engine(const Profile *profile, const CommandCost *cost) {
  int copy_engines = profile->attributes[ATTRIBUTE_AsyncEngineCount];
  if (cost->kind != COST_COPY || cost->route == ROUTE_DEVICE_TO_DEVICE || copy_engines == 0)
    return ENGINE_COMPUTE;
  bool is_download =
      cost->route == ROUTE_DEVICE_TO_PAGEABLE || cost->route == ROUTE_DEVICE_TO_PINNED;
  return is_download && copy_engines > 1 ? ENGINE_DOWNLOAD : ENGINE_UPLOAD;
}

// For a program with no SASS, whose times nobody reads. A memory-bound kernel is slower than this
// on any real card.
static double kernel_seconds(const Profile *profile, uint64_t warp_instructions) {
  double lanes_per_second = 1e3 * profile->attributes[ATTRIBUTE_ClockRate] *
                            profile->attributes[ATTRIBUTE_MultiProcessorCount] *
                            profile->cores_per_multiprocessor;
  return profile->launch_latency_seconds +
         (double)warp_instructions * WARP_LANES / lanes_per_second;
}

double command_seconds(const Profile *profile, const CommandCost *cost) {
  switch (cost->kind) {
  case COST_COPY: return profile_copy_seconds(profile, cost->route, cost->bytes);
  // It is a small kernel of the driver's own.
  case COST_MEMSET:
    return profile->launch_latency_seconds +
           (double)cost->bytes / profile_dram_bytes_per_second(profile);
  case COST_KERNEL:
    return cost->estimated_seconds > 0 ? cost->estimated_seconds
                                       : kernel_seconds(profile, cost->warp_instructions);
  default: return 0;
  }
}
