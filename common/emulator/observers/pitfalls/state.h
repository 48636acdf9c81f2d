// What the files of the check for pitfalls share.
#pragma once

#include "common/emulator/observers/shared/causes.h"

// A cudaMemset with a small number, which suits an array of bytes and hardly any other.
typedef struct {
  const Allocation *allocation;
  uint32_t host_site;
  uint8_t value;
} SmallFill;

enum { MAX_FILLS = 64 };

typedef struct {
  SmallFill fills[MAX_FILLS]; // those that no kernel has touched yet
  size_t fill_count;
  size_t allocations_seen; // for has_pitched
  bool has_pitched;
} PitfallDevice;

// How far a launch has gone into an allocation with a pitch.
typedef struct {
  const Allocation *allocation;
  uint64_t end;
  const Site *in_padding; // the first to reach between two rows, or NULL
} PitchedUse;

typedef struct {
  Causes causes;
  PitfallDevice *device;
  bool wants_accesses;
  double *lost_sums; // by site: what its atomic additions have failed to add
  PitchedUse *pitched;
  size_t pitched_count;
  const Site **shared_writers; // by word of dynamic shared memory, if that has two names
} PitfallWorker;

// Starts a warning at the site and returns its finding, or counts one more and returns NULL.
Finding *pitfall_add(PitfallWorker *worker, const Site *site, const Actor *actor,
                     const char *format, ...) PRINTF_LIKE(4);

// accesses.c
void pitfalls_watch_access(PitfallWorker *worker, const Access *access);
void pitfalls_judge_pitches(PitfallWorker *worker);
void pitfalls_forget_fill(PitfallDevice *device, const Allocation *allocation);
