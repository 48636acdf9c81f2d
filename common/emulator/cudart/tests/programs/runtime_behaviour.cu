// What the CUDA runtime answers to common misuse. Its output on a real GPU is the emulator's
// oracle.
#include <cstdio>
#include <cstdlib>
#define SHOW(call) printf("%s -> %s\n", #call, cudaGetErrorName(call))
#define LAUNCH(...)                                                                                \
  do {                                                                                             \
    __VA_ARGS__;                                                                                   \
    printf("%s -> %s\n", #__VA_ARGS__, cudaGetErrorName(cudaGetLastError()));                      \
  } while (0)
__global__ void store(int *p) { *p = 1; }
__constant__ int table[4];
int main() {
  int *d, host[64] = {0};
  void *p;
  float ms;
  cudaEvent_t start, stop;
  cudaDeviceProp prop;
  SHOW(cudaMalloc(&d, 256));
  SHOW(cudaMalloc(&p, 0));
  SHOW(cudaMalloc(&p, 1ull << 50));
  SHOW(cudaPeekAtLastError());
  SHOW(cudaGetLastError());
  SHOW(cudaGetLastError());
  SHOW(cudaFree(NULL));
  SHOW(cudaFree(host));
  SHOW(cudaFree(d + 1));
  SHOW(cudaFreeHost(d));
  SHOW(cudaSetDevice(7));
  SHOW(cudaGetDeviceProperties(&prop, 7));
  SHOW(cudaMemcpy(d, host, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(d, host, 256, cudaMemcpyDefault));
  SHOW(cudaMemcpy(d, host, 256, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(host, d, 256, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(NULL, d, 256, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(d + 32, host, 256, cudaMemcpyHostToDevice));
  SHOW(cudaMemset(d, 0, 1 << 30));
  SHOW(cudaMemset(host, 0, 4));
  SHOW(cudaMemcpyToSymbol(table, host, 16));
  SHOW(cudaMemcpyToSymbol(table, host, 32));
  SHOW(cudaEventCreate(&start));
  SHOW(cudaEventCreate(&stop));
  SHOW(cudaEventElapsedTime(&ms, start, stop));
  SHOW(cudaGetLastError());
  LAUNCH(store<<<0, 32>>>(d));
  LAUNCH(store<<<1, 0>>>(d));
  LAUNCH(store<<<1, 1025>>>(d));
  LAUNCH(store<<<1, dim3(33, 32)>>>(d));
  LAUNCH(store<<<1, dim3(1, 1, 65)>>>(d));
  LAUNCH(store<<<dim3(1, 65536), 1>>>(d));
  LAUNCH(store<<<1, 32, 48 * 1024>>>(d));
  LAUNCH(store<<<1, 32, 48 * 1024 + 1>>>(d));
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaMalloc(&p, 256));
  SHOW(cudaFree(p));
  SHOW(cudaFree(p));
  store<<<1, 1>>>((int *)((char *)d + 1));
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaGetLastError());
  SHOW(cudaMalloc(&p, 256));
}
