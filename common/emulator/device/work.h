// What a copy, memset or kernel did to memory, as the checks between streams and host need it.
#pragma once

#include "common/emulator/device/stream_clock.h"
#include "common/emulator/observers/shared/report.h"

enum { MAX_WORK_NAME_BYTES = 80 };

typedef struct {
  WorkId id;
  uint32_t site;
  char name[MAX_WORK_NAME_BYTES]; // "kernel fill" or "cudaMemcpyAsync"
} WorkOrigin;

typedef struct {
  WorkOrigin origin;
  Footprint footprint;
  bool is_worth_timing; // a kernel or a copy
  bool has_written;     // its writes are in memory already
  bool returned_early;  // a copy whose call seems to have waited for it
  bool has_fence;       // it may hand data to another kernel behind a flag
  bool polls;           // its atomic and volatile accesses may be meant to meet the host's
} DeviceWork;

static inline const char *touch_verb(TouchKind kind) {
  return kind == TOUCH_READ ? "reads" : kind == TOUCH_WRITE ? "writes" : "updates";
}
