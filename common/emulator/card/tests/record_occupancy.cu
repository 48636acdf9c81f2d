// Prints occupancy.csv: what a card answers for kernels of many register counts, block sizes and
// amounts of shared memory. Build it with nvcc -arch=native.
#include <stdio.h>

enum { VALUES = 240 };

// It could use more registers than any cap allows. Naming a barrier takes all those below it too.
template <int REGISTERS, int BARRIERS>
__global__ void __maxnreg__(REGISTERS) hungry(volatile int *data) {
  int values[VALUES];
#pragma unroll
  for (int i = 0; i < VALUES; i++) values[i] = data[i];
  if (BARRIERS) asm volatile("bar.sync %0;" ::"n"(BARRIERS ? BARRIERS - 1 : 0));
#pragma unroll
  for (int i = 0; i < VALUES; i++) data[i] = values[i];
}

template <int REGISTERS, int BARRIERS> static void record(void) {
  const int block_sizes[] = {1, 32, 33, 64, 96, 160, 256, 352, 416, 640, 800, 1024};
  const int shared_sizes[] = {0, 6273, 20000, 49152, 115713};
  auto kernel = hungry<REGISTERS, BARRIERS>;
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, kernel);
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 200000);
  for (int threads : block_sizes) {
    printf("%d,%d,%d,%d", attributes.numRegs, BARRIERS, attributes.maxThreadsPerBlock, threads);
    for (int shared : shared_sizes) {
      int blocks = -1;
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared);
      printf(",%d", blocks);
    }
    printf("\n");
  }
}

int main(void) {
  printf("registers,barriers,max_threads,threads,0,6273,20000,49152,115713\n");
  record<24, 0>(), record<32, 1>(), record<34, 1>(), record<41, 0>(), record<56, 2>();
  record<65, 1>(), record<82, 0>(), record<104, 1>(), record<129, 1>(), record<170, 0>();
  record<255, 1>(), record<32, 3>(), record<32, 7>(), record<32, 16>();
}
