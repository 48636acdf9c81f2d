// A kernel with too many registers for the largest block. It prints the count that it is told.
#include "expect.h"

enum { SUMS = 100 };

__global__ void keep_many_sums(float *x, int rounds) {
  float sums[SUMS] = {0};
  for (int round = 0; round < rounds; round++) {
    float value = x[round];
#pragma unroll
    for (int i = 0; i < SUMS; i++) sums[i] = sums[i] * value + (float)i;
  }
  float total = 0;
#pragma unroll
  for (int i = 0; i < SUMS; i++) total += sums[i];
  x[rounds + threadIdx.x] = total;
}

int main() {
  float *x;
  OK(cudaMalloc(&x, 2048 * sizeof *x));
  OK(cudaMemset(x, 0, 2048 * sizeof *x));
  cudaFuncAttributes attributes;
  OK(cudaFuncGetAttributes(&attributes, keep_many_sums));
  keep_many_sums<<<1, attributes.maxThreadsPerBlock>>>(x, 2);
  OK(cudaGetLastError());
  keep_many_sums<<<1, 1024>>>(x, 2);
  EXPECT(cudaGetLastError() == cudaErrorLaunchOutOfResources);
  OK(cudaFree(x));
  printf("Used %d registers\n", attributes.numRegs);
}
