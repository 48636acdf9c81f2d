// What observers tell the device, beside findings and counters.
#pragma once

#include "common/diag/finding.h"
#include "common/emulator/exec/launch.h"

typedef struct {
  uint64_t from_kernels, from_host; // bytes, by who wrote them last; the rest were never written
} Provenance;

// Bytes of global memory that kernels have read and written.
typedef struct {
  uint64_t read, written;
  uint64_t written_for_host; // those in pinned or managed memory
} Traffic;

static inline void traffic_add(Traffic *sum, Traffic more) {
  sum->read += more.read;
  sum->written += more.written;
  sum->written_for_host += more.written_for_host;
}

typedef enum { TOUCH_READ, TOUCH_WRITE, TOUCH_ATOMIC, TOUCH_KIND_COUNT } TouchKind;

// Bytes that a launch touched, every one of them. Volatile accesses count as atomic.
typedef struct {
  uint64_t address, bytes;
  TouchKind kind;
  Place place; // a kernel line that touched them; its file lasts as long as the module
} Touch;

// Ranges beyond this many are left out of a footprint.
enum { MAX_FOOTPRINT_TOUCHES = 4096 };

// The caller frees `touches`.
typedef struct {
  Touch *touches;
  size_t count;
} Footprint;

typedef struct {
  LaunchResult result;
  Footprint footprint; // empty unless it was wanted
  Traffic traffic;
  double seconds; // on the card, by the timing model; 0 if that had no SASS to go by
} LaunchReport;
