// The harness's dealings with the device. CUDA labs link device_cuda.c and CPU labs device_none.c.
// A function that returns a string returns NULL on success and otherwise the error.
#pragma once

#include "common/harness/protocol.h"

// Gives a pinned or device buffer its own memory, and fills that from `in_arena`.
const char *device_stage(const RequestBuffer *buffer, size_t guard_bytes, char *in_arena,
                         void **staged);

// Copies the buffer back, and frees it.
const char *device_retrieve(const RequestBuffer *buffer, size_t guard_bytes, char *in_arena,
                            void *staged);

// Leaves the device idle and without a pending error; for a timed call, awake but with a cold
// cache.
const char *device_prepare(bool is_timed);

// Comes just before the clock starts, which must not be on hardware that has dozed off.
const char *device_wake(void);

// The device's own clock, around the work that a call queues on the default stream and on those
// that wait for it. It starts after a lead-in, which keeps the device busy while the host launches.
void device_clock_start(void);
void device_clock_stop(void);

// After device_wait. Both are 0 where there is no such clock, or it has failed.
typedef struct {
  double lead_in_seconds, seconds;
} DeviceTimes;

DeviceTimes device_clock_read(void);

// Waits for all work on every stream.
const char *device_wait(void);

// The last error that no one asked for, such as a refused launch.
const char *device_unchecked_error(void);
