#include "common/emulator/device/duration.h"

#include "common/emulator/abi/block_limits.h"

Engine command_engine(const Profile *profile, const CommandCost *cost) {
  int copy_engines = profile->attributes[ATTRIBUTE_AsyncEngineCount];
  if (cost->kind != COST_COPY || cost->route == ROUTE_DEVICE_TO_DEVICE || copy_engines == 0)
    return ENGINE_COMPUTE;
  bool is_download =
      cost->route == ROUTE_DEVICE_TO_PAGEABLE || cost->route == ROUTE_DEVICE_TO_PINNED;
  return is_download && copy_engines > 1 ? ENGINE_DOWNLOAD : ENGINE_UPLOAD;
}

// A memory-bound kernel is slower than this on any real card.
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
  // Writing alone is half the traffic of a copy.
  case COST_MEMSET: return profile_copy_seconds(profile, ROUTE_DEVICE_TO_DEVICE, cost->bytes / 2);
  case COST_KERNEL: return kernel_seconds(profile, cost->warp_instructions);
  default: return 0;
  }
}
