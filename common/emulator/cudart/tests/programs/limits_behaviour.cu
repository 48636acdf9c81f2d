// The runtime's answers at its limits. limits_behaviour.txt is an H100's output.
#include <cooperative_groups.h>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

#define SHOW(call) printf("%s -> %s\n", #call, cudaGetErrorName(call)), (void)cudaGetLastError()

__global__ void meet() { cooperative_groups::this_grid().sync(); }
__global__ void greet() { printf("hello\n"); }
__global__ void reserve(void **where) { *where = malloc(64); }
__global__ void idle() {}

// Each level takes 128 bytes of the stack.
static __device__ int descend(int levels, const int *seeds) {
  int own[16];
  for (int i = 0; i < 16; i++) own[i] = seeds[i] + levels;
  return own[(levels > 1 ? descend(levels - 1, seeds) : seeds[0]) & 15];
}

__global__ void recurse(int *seeds, int levels) { seeds[0] = descend(levels, seeds); }

static int host[256], *device, *managed;

static void limits() {
  size_t value;
  cudaDeviceGetLimit(&value, cudaLimitPrintfFifoSize);
  printf("the printf limit is %zu\n", value);
  SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 30));
  idle<<<1, 1>>>();
  SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 4 << 20));
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
  greet<<<1, 1>>>();
  cudaDeviceSynchronize();
  SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 2 << 20));
  reserve<<<1, 1>>>((void **)device);
  void *from_kernel;
  cudaMemcpy(&from_kernel, device, sizeof from_kernel, cudaMemcpyDeviceToHost);
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  SHOW(cudaMemcpy(host, from_kernel, 64, cudaMemcpyDeviceToHost));
  SHOW(cudaMemset(from_kernel, 0, 64));
}

static cudaError_t prefetch(const void *memory, size_t bytes, int to) {
#if CUDART_VERSION < 13000
  return cudaMemPrefetchAsync(memory, bytes, to);
#else
  return cudaMemPrefetchAsync(memory, bytes, {cudaMemLocationTypeDevice, to}, 0);
#endif
}

static void bad_arguments() {
  cudaEvent_t event;
  SHOW(cudaLaunchCooperativeKernel((void *)meet, 100000, 256, NULL));
  for (int percent : {-2, -1, 100, 200})
    SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributePreferredSharedMemoryCarveout, percent));
  SHOW(cudaEventCreateWithFlags(&event, cudaEventInterprocess));
  SHOW(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  SHOW(cudaStreamWaitEvent(0, event, 0x40));
  SHOW(cudaMemcpy2D(device, 16, host, 32, 32, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 32, host, 16, 32, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 16, host, 32, 32, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 0, host, 0, 32, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 1ull << 32, host, 32, 32, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 1ull << 32, host, 32, 32, 2, cudaMemcpyHostToDevice));
  SHOW(prefetch(managed, 256, 0));
  SHOW(prefetch(managed, 256, 7));
  SHOW(prefetch(device, 256, 0));
  SHOW(prefetch(NULL, 256, 0));
}

static void try_recursion(int levels) {
  recurse<<<1, 1>>>(device, levels);
  printf("%d levels -> %s\n", levels, cudaGetErrorName(cudaDeviceSynchronize()));
}

// With an argument it only recurses that deep, as an overflow ends all use of the device.
int main(int argc, char **argv) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  cudaMalloc(&device, sizeof host);
  cudaMemset(device, 0, sizeof host);
  cudaMallocManaged(&managed, sizeof host);
  if (argc > 1) {
    try_recursion((int)strtol(argv[1], NULL, 10));
    return 0;
  }
  limits();
  bad_arguments();
  try_recursion(6);
  SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  try_recursion(20);
  SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 1024));
  try_recursion(20);
}
