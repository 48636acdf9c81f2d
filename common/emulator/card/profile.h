// A device profile: what an emulated card reports, the limits it enforces, and its copy rates.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/base/text.h"
#include "common/emulator/abi/attributes.h"

#define DEFAULT_PROFILE "h100"

typedef enum {
  ROUTE_PAGEABLE_TO_DEVICE,
  ROUTE_PINNED_TO_DEVICE,
  ROUTE_DEVICE_TO_PAGEABLE,
  ROUTE_DEVICE_TO_PINNED,
  ROUTE_DEVICE_TO_DEVICE,
  ROUTE_HOST_TO_HOST,
  ROUTE_COUNT
} CopyRoute;

typedef struct {
  char name[MAX_DEVICE_NAME_BYTES];
  uint64_t memory_bytes;
  int cores_per_multiprocessor;
  int attributes[ATTRIBUTE_LIMIT]; // as cudaDeviceGetAttribute answers
  double copy_latency_seconds, launch_latency_seconds;
  double bytes_per_second[ROUTE_COUNT]; // each byte counts once, also from device to device
} Profile;

// `name` is a profile in `directory`, such as "h100", or the path of an .ini file.
bool profile_load(Profile *profile, const char *directory, const char *name, Text *error);

// The model behind the event clock: latency plus bytes over the route's rate.
double profile_copy_seconds(const Profile *profile, CopyRoute route, uint64_t bytes);
