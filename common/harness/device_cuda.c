// The harness's side of the CUDA runtime, be it the real one or the emulator's cudart shim.
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <string.h>

#include "common/emulator/abi/hooks.h"
#include "common/harness/cold_cache.h"
#include "common/harness/device.h"

static const char *describe(cudaError_t error) {
  static char message[MAX_MESSAGE_BYTES];
  if (error == cudaSuccess) return NULL;
  snprintf(message, sizeof message, "%s (%s)", cudaGetErrorName(error), cudaGetErrorString(error));
  return message;
}

// A lab may be run on an emulated machine that has none.
static bool has_device(void) {
  static int count = -1;
  if (count < 0 && cudaGetDeviceCount(&count) != cudaSuccess) count = 0;
  return count > 0;
}

static void tell_emulator(const RequestBuffer *buffer, void *staged) {
  static const char *const TYPE_NAMES[] = {
      [FLOAT32] = "float",         [FLOAT64] = "double",       [INT32] = "int",
      [UINT32] = "unsigned int",   [UINT8] = "byte",           [FLOAT16] = "16-bit float",
      [BFLOAT16] = "16-bit float", [INT8] = "signed byte",     [INT16] = "short",
      [UINT16] = "unsigned short", [INT64] = "64-bit integer", [UINT64] = "64-bit integer"};
  if (!gpulab_name_allocation || !staged) return;
  gpulab_name_allocation(staged, buffer->name, buffer->is_struct ? "" : TYPE_NAMES[buffer->type],
                         buffer->element_bytes);
  if (buffer->is_poisoned) gpulab_mark_uninitialized(staged, buffer->bytes);
}

static cudaError_t copy(const RequestBuffer *buffer, void *to, const void *from, size_t bytes) {
  if (buffer->location == ON_DEVICE) return cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
  if (bytes > 0) memcpy(to, from, bytes);
  return cudaSuccess;
}

const char *device_stage(const RequestBuffer *buffer, size_t guard_bytes, char *in_arena,
                         void **staged) {
  size_t bytes = buffer->bytes + 2 * guard_bytes;
  void *memory = NULL;
  cudaError_t error =
      buffer->location == ON_DEVICE ? cudaMalloc(&memory, bytes) : cudaMallocHost(&memory, bytes);
  if (!error) error = copy(buffer, memory, in_arena - guard_bytes, bytes);
  if (error) return describe(error);
  tell_emulator(buffer, memory);
  *staged = memory ? (char *)memory + guard_bytes : NULL;
  return NULL;
}

const char *device_retrieve(const RequestBuffer *buffer, size_t guard_bytes, char *in_arena,
                            void *staged) {
  if (!staged) return NULL;
  char *memory = (char *)staged - guard_bytes;
  cudaError_t error = copy(buffer, in_arena - guard_bytes, memory, buffer->bytes + 2 * guard_bytes);
  if (!error) error = buffer->location == ON_DEVICE ? cudaFree(memory) : cudaFreeHost(memory);
  return describe(error);
}

const char *device_prepare(bool is_timed) {
  if (!has_device()) return NULL;
  cudaGetLastError();
  cudaError_t error = is_timed && chill_cache ? chill_cache() : cudaSuccess;
  return describe(error ? error : cudaDeviceSynchronize());
}

const char *device_wake(void) { return device_prepare(true); }

enum { BEFORE_LEAD_IN, BEFORE_CALL, AFTER_CALL, EVENT_COUNT };
static cudaEvent_t events[EVENT_COUNT];

// On an idle card, the clock would also count the host's first launch, which takes 10 to 30
// microseconds and differs from run to run.
void device_clock_start(void) {
  if (!chill_cache) return;
  for (int i = 0; i < EVENT_COUNT; i++)
    if (!events[i]) cudaEventCreate(&events[i]);
  cudaEventRecord(events[BEFORE_LEAD_IN], 0);
  chill_cache();
  cudaEventRecord(events[BEFORE_CALL], 0);
}

void device_clock_stop(void) {
  if (events[AFTER_CALL]) cudaEventRecord(events[AFTER_CALL], 0);
}

DeviceTimes device_clock_read(void) {
  float lead_in_ms, call_ms;
  bool works = events[AFTER_CALL] &&
               !cudaEventElapsedTime(&lead_in_ms, events[BEFORE_LEAD_IN], events[BEFORE_CALL]) &&
               !cudaEventElapsedTime(&call_ms, events[BEFORE_CALL], events[AFTER_CALL]);
  return works ? (DeviceTimes){lead_in_ms * 1e-3, call_ms * 1e-3} : (DeviceTimes){0};
}

const char *device_wait(void) {
  if (!has_device()) return NULL;
  int device = 0;
  cudaError_t error = cudaDeviceSynchronize();
  if (!error) error = cudaGetDevice(&device);
  if (!error && device != 0) { // the buffers are on the first device
    error = cudaSetDevice(0);
    if (!error) error = cudaDeviceSynchronize();
  }
  return describe(error);
}

const char *device_unchecked_error(void) {
  return has_device() ? describe(cudaGetLastError()) : NULL;
}

// A prefetch is only a hint, but a card without concurrent managed access, as under WSL, refuses
// it. The linker's --wrap sends the student's calls here, so that they are graded alike everywhere.
static bool takes_prefetches(void) {
  int can = 0;
  cudaDeviceGetAttribute(&can, cudaDevAttrConcurrentManagedAccess, 0);
  return can;
}

__typeof__(cudaMemPrefetchAsync) __real_cudaMemPrefetchAsync, __wrap_cudaMemPrefetchAsync;

#if CUDART_VERSION < 13000
cudaError_t __wrap_cudaMemPrefetchAsync(const void *start, size_t bytes, int device,
                                        cudaStream_t stream) {
  if (!takes_prefetches()) return cudaSuccess;
  return __real_cudaMemPrefetchAsync(start, bytes, device, stream);
}
#else
cudaError_t __wrap_cudaMemPrefetchAsync(const void *start, size_t bytes,
                                        struct cudaMemLocation location, unsigned flags,
                                        cudaStream_t stream) {
  if (!takes_prefetches()) return cudaSuccess;
  return __real_cudaMemPrefetchAsync(start, bytes, location, flags, stream);
}
#endif
