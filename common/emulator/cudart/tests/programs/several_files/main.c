// Scales the numbers on its input by its argument, prints their sum, and exits with STATUS.
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

#include "include/scale.h"

enum { MAX_NUMBERS = 16 };

int main(int argc, char **argv) {
  float x[MAX_NUMBERS], *on_device;
  int n = 0;
  for (char line[64]; n < MAX_NUMBERS && fgets(line, sizeof line, stdin);)
    x[n++] = strtof(line, NULL);
  if (argc < 2 || cudaMalloc((void **)&on_device, sizeof x) != cudaSuccess) return EXIT_FAILURE;
  cudaMemcpy(on_device, x, n * sizeof *x, cudaMemcpyHostToDevice);
  scale_on_gpu(on_device, n, strtof(argv[1], NULL));
  cudaMemcpy(x, on_device, n * sizeof *x, cudaMemcpyDeviceToHost);
  cudaFree(on_device);
  printf("%g\n", sum_in_cpp(x, n));
#ifdef STATUS
  return STATUS;
#endif
}
