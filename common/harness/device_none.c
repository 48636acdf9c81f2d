// A CPU lab has no device, and all its buffers stay in the arena.
#include "common/harness/device.h"

static const char NO_DEVICE[] = "a lab in plain C can have only ON_HOST buffers";

const char *device_stage(const RequestBuffer *buffer, size_t guard_bytes, char *in_arena,
                         void **staged) {
  (void)buffer, (void)guard_bytes, (void)in_arena, (void)staged;
  return NO_DEVICE;
}

const char *device_retrieve(const RequestBuffer *buffer, size_t guard_bytes, char *in_arena,
                            void *staged) {
  (void)buffer, (void)guard_bytes, (void)in_arena, (void)staged;
  return NO_DEVICE;
}

const char *device_prepare(bool is_timed) {
  (void)is_timed;
  return NULL;
}

const char *device_wake(void) {
  // Waking the threads can take as long as a short call.
#pragma omp parallel
  {
#pragma omp barrier
  }
  return NULL;
}

void device_clock_start(void) {}
void device_clock_stop(void) {}
DeviceTimes device_clock_read(void) { return (DeviceTimes){0}; }

const char *device_wait(void) { return NULL; }

const char *device_unchecked_error(void) { return NULL; }
