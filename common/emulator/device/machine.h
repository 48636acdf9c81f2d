// The emulated machine: its cards, and all that a program has made on them.
//
// Each piece of work is done at once, in the order in which it is issued. What a real card could
// have done at the same time is known from the Moments of timeline.h, not from what happened here.
#pragma once

#include "common/emulator/device/control.h"
#include "common/emulator/device/guards.h"
#include "common/emulator/device/history.h"
#include "common/emulator/device/host_sites.h"
#include "common/emulator/device/modules.h"
#include "common/emulator/device/regions.h"
#include "common/emulator/device/timeline.h"
#include "common/emulator/observers/observers.h"

typedef struct {
  const Profile *profile;
  uint64_t used_bytes, heap_bytes;
  CudaStatus fault; // of a kernel; no work is done after it
  bool fault_seen;  // the program has waited for that kernel, and now every call fails
} Card;

// A copy whose pageable side is coming or going through the window.
typedef struct {
  Transfer direction;
  CopyArguments copy;
  uint64_t done;
} TransferInProgress;

// Since the last report.
typedef struct {
  uint64_t launches, modelled_times;
  uint64_t copies[ROUTE_COUNT], copied_bytes[ROUTE_COUNT];
  uint64_t peak_device_bytes, peak_managed_bytes; // managed memory counts in both
  uint64_t most_bytes_written_by_a_launch;
  bool last_wait_met_download; // the last cudaDeviceSynchronize had one to wait for
} DeviceUsage;

typedef struct Machine {
  DeviceSetup setup;
  Card cards[MAX_DEVICES];
  uint32_t runtime_version;
  uint8_t *window; // the start of the shared file

  Regions regions;
  Timeline timeline;
  History history;
  Guards guards;
  Modules modules;
  HostSites sites;
  TransferInProgress transfer;
  Text output, error_output; // what kernels printed, until the program waits for them

  Observers *observers;
  Findings findings;
  Findings unsupported; // kept as findings for their places' sake
  Counters counters;
  DeviceUsage usage;
  Traffic reported_traffic;
} Machine;

// One request being answered. Its device number is valid and its strings are clean.
typedef struct ApiCall {
  Machine *machine;
  Card *card;
  const DeviceRequest *request;
  DeviceReply *reply;
} ApiCall;

// `shared_file` is a mapping of the whole file.
Machine *machine_create(const DeviceSetup *setup, uint8_t *shared_file);
void machine_destroy(Machine *machine);

// Any request at all is safe.
DeviceReply machine_answer(Machine *machine, DeviceRequest request);

// What has happened since the last report.
json_t *machine_report(Machine *machine, bool seek_leaks);

static inline uint32_t card_attribute(const Card *card, Attribute attribute) {
  return (uint32_t)card->profile->attributes[attribute];
}
