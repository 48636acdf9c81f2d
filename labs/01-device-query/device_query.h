// Lab 01: what the grader calls. The grader uses its own copy of this file.
#pragma once

#include "gpulab.h"

typedef struct {
  char name[256];
  int major, minor; // the compute capability
  size_t global_memory_bytes;
  int multiprocessors;
  int cores; // of all multiprocessors together

  int shared_bytes_per_block, registers_per_block, constant_bytes, l2_bytes;
  int warp_size, max_threads_per_block;
  int max_block[3], max_grid[3];

  int clock_khz, memory_clock_khz, memory_bus_bits;
  int has_watchdog; // 1 if long kernels are stopped
  int compute_mode;

  double peak_gb_per_s; // of device memory; a GB is 1e9 bytes
  double peak_gflops;   // in single precision
} DeviceReport;

// How many CUDA devices there are: 0 on a machine with none, or with no driver.
LAB_FUNCTION int count_devices(void);

// Fills in the report and returns 1, or returns 0 if there is no such device. `device` may be any
// number, and the card of any compute capability in the handout's table.
LAB_FUNCTION int describe_device(int device, DeviceReport *report);

#ifdef GPULAB_HARNESS
ENTRY_WITH_RESULT(count_devices, )
ENTRY_WITH_RESULT(describe_device, INT(0), POINTER(1))
#endif
