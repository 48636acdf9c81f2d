// Lanes of one warp take a spin lock in turn, which needs independent thread scheduling.
#include <cstdio>

__global__ void count(int *lock, volatile int *total) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  *total = *total + 1;
  __threadfence();
  atomicExch(lock, 0);
}

int main() {
  int *lock;
  cudaMalloc(&lock, 1 * sizeof(int));
  cudaMemset(lock, 0, 1 * sizeof(int));
  int *total;
  cudaMalloc(&total, 1 * sizeof(int));
  cudaMemset(total, 0, 1 * sizeof(int));
  count<<<2, 64>>>(lock, total);
  int got = 0;
  cudaMemcpy(&got, total, sizeof got, cudaMemcpyDeviceToHost);
  cudaFree(lock);
  cudaFree(total);
  return cudaGetLastError() != cudaSuccess || got != 128;
}
