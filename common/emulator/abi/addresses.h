// The addresses that belong to the device, in both the program and the device process.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Where allocations lie. The program chooses it, as only it knows what is free in its own space.
typedef struct {
  uint64_t start, bytes;
} DeviceRange;

// On x86-64 this is clear of the executable, the heap, the stack and AddressSanitizer's ranges.
#define USUAL_RANGE_START UINT64_C(0x200000000000)
#define LARGEST_RANGE_BYTES UINT64_C(0x300000000000)
#define SMALLEST_RANGE_BYTES (UINT64_C(1) << 34)
#define HOST_ADDRESS_LIMIT (UINT64_C(1) << 48)

// Generic addresses reach the other state spaces, and functions, through windows of 4 GiB. The host
// never follows such a pointer, so they lie above all of its addresses.
#define SHARED_WINDOW (HOST_ADDRESS_LIMIT + (UINT64_C(1) << 32))
#define LOCAL_WINDOW (HOST_ADDRESS_LIMIT + (UINT64_C(3) << 32))
#define PARAMETER_WINDOW (HOST_ADDRESS_LIMIT + (UINT64_C(5) << 32))
#define FUNCTION_WINDOW (HOST_ADDRESS_LIMIT + (UINT64_C(7) << 32))

static inline bool range_holds(DeviceRange range, uint64_t address) {
  return address - range.start < range.bytes;
}
