// What the self-checking programs share. They pass on a real GPU too.
#pragma once

#include <cstdio>
#include <cstdlib>

#define EXPECT(condition) expect((condition), #condition, __LINE__)
#define OK(call) expect((call) == cudaSuccess, #call, __LINE__)

static void expect(bool holds, const char *text, int line) {
  if (holds) return;
  printf("line %d failed: %s (last error: %s)\n", line, text, cudaGetErrorName(cudaGetLastError()));
  exit(EXIT_FAILURE);
}
