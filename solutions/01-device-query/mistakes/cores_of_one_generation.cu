// Every card since 2010 is given the cores of an H100's multiprocessor.
// Task: describe_device
// Verdict: wrong
// Says: Look up compute capability 8.0
#include "device_query.h"

int count_devices(void) {
  // With no GPU or no driver the call fails, and need not have set the count.
  int count;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

static int cores_per_multiprocessor(int major) { return major == 1 ? 8 : 128; }

static int attribute(cudaDeviceAttr which, int device) {
  int value;
  CUDA_CHECK(cudaDeviceGetAttribute(&value, which, device));
  return value;
}

static void copy_properties(int device, DeviceReport *report) {
  cudaDeviceProp properties;
  CUDA_CHECK(cudaGetDeviceProperties(&properties, device));
  snprintf(report->name, sizeof report->name, "%s", properties.name);
  report->major = properties.major;
  report->minor = properties.minor;
  report->global_memory_bytes = properties.totalGlobalMem;
  report->multiprocessors = properties.multiProcessorCount;
  report->shared_bytes_per_block = (int)properties.sharedMemPerBlock;
  report->registers_per_block = properties.regsPerBlock;
  report->constant_bytes = (int)properties.totalConstMem;
  report->l2_bytes = properties.l2CacheSize;
  report->warp_size = properties.warpSize;
  report->max_threads_per_block = properties.maxThreadsPerBlock;
  report->memory_bus_bits = properties.memoryBusWidth;
  for (int axis = 0; axis < 3; axis++) {
    report->max_block[axis] = properties.maxThreadsDim[axis];
    report->max_grid[axis] = properties.maxGridSize[axis];
  }
}

int describe_device(int device, DeviceReport *report) {
  if (device < 0 || device >= count_devices()) return 0;
  copy_properties(device, report);

  // CUDA 13 has these four only as attributes, and attributes work in every version.
  report->clock_khz = attribute(cudaDevAttrClockRate, device);
  report->memory_clock_khz = attribute(cudaDevAttrMemoryClockRate, device);
  report->has_watchdog = attribute(cudaDevAttrKernelExecTimeout, device);
  report->compute_mode = attribute(cudaDevAttrComputeMode, device);

  report->cores = report->multiprocessors * cores_per_multiprocessor(report->major);

  // The memory moves data on both edges of its clock, and a fused multiply-add is two operations.
  // Both products start with a double, since they overflow an int.
  report->peak_gb_per_s = 2.0 * report->memory_clock_khz * 1e3 * report->memory_bus_bits / 8 / 1e9;
  report->peak_gflops = 2.0 * report->cores * report->clock_khz * 1e3 / 1e9;
  return 1;
}
