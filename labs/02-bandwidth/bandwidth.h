// Lab 02: what the grader calls. The grader uses its own copy of this file.
// `bytes` is anything from 1 up, past 2^32 too, and `milliseconds` any time above 0.
#pragma once

#include "gpulab.h"

typedef enum { HOST_TO_DEVICE, DEVICE_TO_HOST, DEVICE_TO_DEVICE } Direction;

// The bandwidth, in GB/s, of one copy of `bytes` that took `milliseconds`.
LAB_FUNCTION double gb_per_second(size_t bytes, double milliseconds, Direction direction);

// Copies `bytes` from `source` to `destination`, and returns the bandwidth of such a copy.
LAB_FUNCTION double measure_copy(void *destination, const void *source, size_t bytes,
                                 Direction direction);

// Brings `bytes` of pageable memory to the device by way of a pinned buffer of your own, and
// returns the bandwidth from that buffer to the device.
LAB_FUNCTION double measure_staged_upload(void *d_destination, const void *source, size_t bytes);

#ifdef GPULAB_HARNESS
ENTRY_WITH_RESULT(gb_per_second, SIZE(0), DOUBLE(1), INT(2))
ENTRY_WITH_RESULT(measure_copy, POINTER(0), POINTER(1), SIZE(2), INT(3))
ENTRY_WITH_RESULT(measure_staged_upload, POINTER(0), POINTER(1), SIZE(2))
#endif
