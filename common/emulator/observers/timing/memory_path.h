// The way from one SM to its data: L1, the links to and from L2, and its share of L2 and of DRAM.
#pragma once

#include "common/emulator/observers/timing/cache.h"
#include "common/emulator/observers/timing/sharing.h"

// Something that serves requests one at a time, in order. Times are in cycles.
typedef struct {
  double free_at, busy;
} Server;

// Returns when the request's turn comes.
static inline double serve(Server *server, double arrival, double cycles) {
  double start = arrival > server->free_at ? arrival : server->free_at;
  server->free_at = start + cycles;
  server->busy += cycles;
  return start;
}

typedef struct {
  double l1_sectors, l1_hits, l1_fills, l2_sectors, l2_misses, dram_bytes;
  double dram_busy; // cycles
} MemoryTotals;

enum { MAX_DRAM_REQUESTS = 1 << 12 }; // under way at once

typedef struct {
  const TimingConstants *timing;
  SectorCache l1, l2;
  SharedArray local; // stands for all of local memory
  Server to_l2, from_l2, hot_slice;
  double to_l2_interval, from_l2_interval, hot_atomic_interval;
  double dram_read_interval, dram_write_interval; // for a byte
  struct {
    double done, cycles;
  } dram_requests[MAX_DRAM_REQUESTS];
  size_t dram_begun, dram_ended;
  double dram_load; // the cycles of work that are under way
  MemoryTotals totals;
} MemoryPath;

MemoryPath *memory_path_create(const Workload *workload, const Sharing *sharing);
void memory_path_free(MemoryPath *memory);

// One line's part of a request.
typedef struct {
  uint64_t line; // unique over all arrays
  LineRequest request;
  const SharedArray *array;
  bool bypasses_l1;
} LineAccess;

// Each returns when the answer is back in the SM; for a store, when the SM may send another.
double memory_load(MemoryPath *memory, const LineAccess *access, double now);
double memory_store(MemoryPath *memory, const LineAccess *access, double now);
double memory_atomic(MemoryPath *memory, const LineAccess *access, bool has_result, double now);
