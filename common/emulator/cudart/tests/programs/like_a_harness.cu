// Names its buffers as a grading harness does, and leaves them for the grader to ask about.
#include <cstdlib>

#include "common/emulator/abi/hooks.h"

constexpr int N = 100, BYTES = N * sizeof(float);

__global__ void twice(const float *x, float *y) { y[threadIdx.x] = 2 * x[threadIdx.x]; }

int main(int argc, char **) {
  float *x, *y, *scratch, *host = (float *)calloc(N, sizeof(float));
  cudaMalloc(&x, BYTES);
  cudaMalloc(&y, BYTES);
  cudaMalloc(&scratch, BYTES);
  gpulab_name_allocation(x, "x", "float", sizeof(float));
  gpulab_name_allocation(y, "y", "float", sizeof(float));
  cudaMemcpy(x, host, BYTES, cudaMemcpyHostToDevice);
  cudaMemcpy(y, host, BYTES, cudaMemcpyHostToDevice);
  gpulab_mark_uninitialized(y, BYTES);
  twice<<<1, 60>>>(x, scratch);
  cudaMemcpy(y, scratch, 60 * sizeof(float), cudaMemcpyDeviceToDevice);
  if (argc == 2) host[0] = y[3];
  if (argc == 3) cudaMemcpy(host + 1, y, BYTES, cudaMemcpyDeviceToHost);
  int status = host[0] != 0;
  free(host);
  return status;
}
