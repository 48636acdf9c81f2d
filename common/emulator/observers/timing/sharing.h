// What the SM that is simulated cannot see for itself: how the card's other SMs, and earlier
// kernels, use the same data. It is worked out for each allocation, from the sample's addresses.
#pragma once

#include "common/emulator/observers/timing/l2_contents.h"
#include "common/emulator/observers/timing/workload.h"

// L2 reads two sectors from DRAM at a time.
static inline uint8_t sector_pairs(uint32_t sectors) {
  return (uint8_t)(sectors | (sectors & 0x5) << 1 | (sectors & 0xA) >> 1);
}

typedef struct {
  ArrayUse use;                    // over the whole launch
  uint64_t first_line, line_count; // of the same range

  // Of the sectors that an SM wants for the first time, the share that DRAM must supply or take.
  double read_share, write_share;
  double waiting_share; // of the other reads: that find the line still on its way for another SM
  // Of the written ones: that must be read too, as nothing writes all their bytes.
  double fill_share;
  double eviction_share; // of both: that push out dirty data of earlier work
  bool is_scattered;     // DRAM gets no runs of neighbouring lines
} SharedArray;

typedef struct {
  SharedArray *arrays;
  size_t array_count;
  uint32_t **array_of; // by trace, then its own number for the array

  double hot_atomic_interval; // see hot_atomics.h
  double host_seconds;        // for what it reads and writes in pinned memory
} Sharing;

// Also brings `l2` to its state after the launch.
Sharing sharing_find(const Workload *workload, L2Contents *l2);
void sharing_free(Sharing *sharing, const Workload *workload);
