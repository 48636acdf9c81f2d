// What every lab's code may use. Each lab's own header includes this one.
#pragma once

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

// The grader is written in C, and calls your functions by their plain C names.
#ifdef __cplusplus
#define LAB_FUNCTION extern "C"
#else
#define LAB_FUNCTION
#endif

enum { CUDA_CHECK_EXIT_STATUS = 70 };

// How many pieces of `piece` items it takes to hold `count` items: the size of a grid.
static inline size_t divide_rounding_up(size_t count, size_t piece) {
  return (count + piece - 1) / piece;
}

#ifdef __CUDACC__
#include <cuda_runtime.h>

// Wrap every CUDA call in this. A launch returns nothing, so follow it with
// CUDA_CHECK(cudaGetLastError()).
#define CUDA_CHECK(call) exit_on_cuda_error((call), #call, __FILE__, __LINE__)

static inline void exit_on_cuda_error(cudaError_t error, const char *call, const char *file,
                                      int line) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "%s:%d: %s failed with %s: %s\n", file, line, call, cudaGetErrorName(error),
          cudaGetErrorString(error));
  exit(CUDA_CHECK_EXIT_STATUS);
}

// How many multiprocessors the current device has, for sizing a grid to the card.
static inline int multiprocessor_count(void) {
  int device, count;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device));
  return count;
}
#endif
