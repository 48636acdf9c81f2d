// The work that the host has not yet waited for. Only that can race with new work, or be missed by
// a timer.
#pragma once

#include "common/emulator/device/timeline.h"
#include "common/emulator/observers/observers.h"

// Beyond this much unfinished work the oldest is forgotten, and a race with it goes unseen.
enum { MAX_UNFINISHED_WORK = 512, MAX_WORK_NAME_BYTES = 80, MAX_KEPT_WRITE_BYTES = 1 << 16 };

typedef struct {
  Stamp stamp;
  uint32_t site;
  char name[MAX_WORK_NAME_BYTES]; // "kernel fill" or "cudaMemcpyAsync"
  bool is_worth_timing;           // a kernel or a copy
  bool has_fence;                 // it may hand data to another kernel behind a flag
  Footprint footprint;            // sorted by kind, then address
  size_t kind_starts[TOUCH_KIND_COUNT + 1];
  bool has_written;  // its writes are in memory already
  uint8_t **written; // by touch: a copy of what it wrote, if that was little enough to keep
} Work;

typedef struct {
  Work *unfinished[MAX_UNFINISHED_WORK];
  size_t count, worth_timing_count;
} History;

// Puts work in the stream, reports its races, and takes over its footprint.
void history_add(const struct ApiCall *call, Handle *stream, Work work, Engine engine,
                 double seconds);

// Forgets all that comes before `host`.
void history_retire(History *history, const Moment *host);
void history_free(History *history);

// Both warn of a time that was taken too early.
void history_check_event_time(const struct ApiCall *call, const Moment *end);
CudaStatus history_check_host_clock(const struct ApiCall *call);

// "reads", "writes" or "updates".
const char *touch_verb(TouchKind kind);
