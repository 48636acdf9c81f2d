// The range of addresses that belongs to the device, in both the program and the device process.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Clear of the executable, the heap, the stack and AddressSanitizer's ranges, so that the host
// program can reserve all of it.
#define DEVICE_RANGE_START UINT64_C(0x200000000000)
#define DEVICE_RANGE_BYTES UINT64_C(0x300000000000)

// The start of the range holds no allocation but the 4 GiB windows through which generic addresses
// reach the other state spaces.
#define SHARED_WINDOW (DEVICE_RANGE_START + (UINT64_C(1) << 32))
#define LOCAL_WINDOW (DEVICE_RANGE_START + (UINT64_C(3) << 32))
#define PARAMETER_WINDOW (DEVICE_RANGE_START + (UINT64_C(5) << 32))

static inline bool is_device_address(uint64_t address) {
  return address - DEVICE_RANGE_START < DEVICE_RANGE_BYTES;
}
