#include "common/harness/cold_cache.h"

// A fifth of a millisecond or so: time enough for a host with cold caches to queue a call's work.
enum { CACHE_MULTIPLE = 3, THREADS = 256, LEAST_CYCLES = 400000 };

// Reads rather than writes: dirty lines would be written back during the timed call.
static __global__ void read_through(int4 *zeros, size_t count) {
  long long start = clock64();
  int bits = 0;
  size_t stride = (size_t)gridDim.x * THREADS;
  for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < count; i += stride) {
    int4 four = zeros[i];
    bits |= four.x | four.y | four.z | four.w;
  }
  if (bits) zeros[0].x = 0; // never happens, but the compiler cannot know and keeps the loads
  while (threadIdx.x == 0 && clock64() - start < LEAST_CYCLES) {
  }
  __syncthreads(); // the other warps keep their places, and wait without drawing power
}

static int device_attribute(cudaDeviceAttr which) {
  int value = 0;
  cudaDeviceGetAttribute(&value, which, 0);
  return value;
}

cudaError_t chill_cache(void) {
  // Kept for the whole run: freeing it would let the card idle just before the clock starts.
  static int4 *zeros;
  static size_t count;
  static int blocks;
  cudaError_t error = cudaSuccess;
  cudaPointerAttributes attributes = {};
  if (zeros) cudaPointerGetAttributes(&attributes, zeros); // cudaDeviceReset may have freed it
  if (attributes.type != cudaMemoryTypeDevice) {
    count = CACHE_MULTIPLE * (size_t)device_attribute(cudaDevAttrL2CacheSize) / sizeof *zeros + 1;
    // These fill every SM, so that no kernel on another stream gets a head start.
    blocks = device_attribute(cudaDevAttrMultiProcessorCount) *
             (device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor) / THREADS);
    error = cudaMalloc(&zeros, count * sizeof *zeros);
    if (!error) error = cudaMemset(zeros, 0, count * sizeof *zeros);
  }
  if (error) return error;
  read_through<<<blocks, THREADS>>>(zeros, count);
  return cudaGetLastError();
}
