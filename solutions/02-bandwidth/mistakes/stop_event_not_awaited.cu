// The time is asked for while the copy may still be running.
// Task: measure_copy
// Verdict: wrong
// Says: Call cudaEventSynchronize first
#include "bandwidth.h"

double measure_copy(void *destination, const void *source, size_t bytes, Direction direction) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaMemcpy(destination, source, bytes, cudaMemcpyDefault);
  cudaEventRecord(start);
  cudaMemcpy(destination, source, bytes, cudaMemcpyDefault);
  cudaEventRecord(stop);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, stop);
  return (direction == DEVICE_TO_DEVICE ? 2e-6 : 1e-6) * (double)bytes / milliseconds;
}
