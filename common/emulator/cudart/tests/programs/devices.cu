// Lists the devices, tries their limits, times copies on each, and passes data from one to the
// next.
#include <cstdlib>

#include "expect.h"

__device__ int own_number;
__global__ void add_own_number(int *x) { *x += own_number; }

static float copy_milliseconds(void *device, const void *host, size_t bytes) {
  cudaEvent_t start, stop;
  float milliseconds;
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&stop));
  OK(cudaEventRecord(start));
  OK(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
  OK(cudaEventRecord(stop));
  OK(cudaEventSynchronize(stop));
  OK(cudaEventElapsedTime(&milliseconds, start, stop));
  return milliseconds;
}

static void describe(int number) {
  const size_t bytes = 4100000;
  cudaDeviceProp card;
  OK(cudaGetDeviceProperties(&card, number));
  printf("%s: %d.%d, %d multiprocessors, %zu bytes, %d threads\n", card.name, card.major,
         card.minor, card.multiProcessorCount, card.totalGlobalMem, card.maxThreadsPerBlock);
  void *device, *pinned, *pageable = calloc(bytes, 1);
  printf("1 GiB: %s\n", cudaGetErrorName(cudaMalloc(&device, 1 << 30)));
  OK(cudaFree(device));
  OK(cudaMalloc(&device, bytes));
  OK(cudaMallocHost(&pinned, bytes));
  printf("pageable %.3f ms, ", copy_milliseconds(device, pageable, bytes));
  printf("pinned %.3f ms\n", copy_milliseconds(device, pinned, bytes));
  OK(cudaFree(device));
  OK(cudaFreeHost(pinned));
  free(pageable);
}

int main(int argc, char **argv) {
  int count, sum = 0, *x[16], threads = argc > 1 ? atoi(argv[1]) : 1;
  cudaError_t error = cudaGetDeviceCount(&count);
  printf("%d devices: %s\n", count, cudaGetErrorString(error));
  for (int number = 0; number < count; number++) {
    OK(cudaSetDevice(number));
    describe(number);
    OK(cudaMalloc(&x[number], sizeof sum));
    int own = 10 * (number + 1);
    OK(cudaMemcpyToSymbol(own_number, &own, sizeof own));
  }
  for (int number = 0; number < count; number++) {
    OK(cudaSetDevice(number));
    OK(number ? cudaMemcpyPeer(x[number], number, x[number - 1], number - 1, sizeof sum)
              : cudaMemset(x[0], 0, sizeof sum));
    add_own_number<<<1, threads>>>(x[number]);
  }
  if (count) OK(cudaMemcpy(&sum, x[count - 1], sizeof sum, cudaMemcpyDeviceToHost));
  for (int number = 0; number < count; number++) OK(cudaFree(x[number]));
  printf("sum %d\n", sum);
}
