// More of the runtime's answers to misuse and to edge cases. more_behaviour.txt is an H200's
// output.
#include <cstdio>
#include <initializer_list>

#define SHOW(call) printf("%s -> %s\n", #call, cudaGetErrorName(call)), (void)cudaGetLastError()
#define LAUNCH(...)                                                                                \
  __VA_ARGS__, printf("%s -> %s\n", #__VA_ARGS__, cudaGetErrorName(cudaGetLastError()))

__global__ void store(int *p) { *p = 1; }
__global__ void __launch_bounds__(64) bounded(int *p) { *p = 1; }
__device__ int table[4];

static int host[256], *device, *pinned, *managed;

static void directions() {
  static int other_host[4];
  const char *names[] = {"pageable", "device", "pinned", "managed"};
  int *sources[] = {host, device, pinned, managed};
  int *destinations[] = {other_host, device + 8, pinned + 8, managed + 8};
  for (int to = 0; to < 4; to++)
    for (int from = 0; from < 4; from++) {
      printf("%s to %s:", names[from], names[to]);
      for (int kind = cudaMemcpyHostToHost; kind <= cudaMemcpyDefault + 1; kind++)
        printf(" %d", cudaMemcpy(destinations[to], sources[from], 4, (cudaMemcpyKind)kind));
      printf("\n");
    }
}

static void memory() {
  void *p;
  SHOW(cudaMalloc((void **)NULL, 4));
  SHOW(cudaMallocHost(&p, 0));
  SHOW(cudaMallocManaged(&p, 0));
  SHOW(cudaMallocManaged(&p, 4, 0));
  SHOW(cudaHostAlloc(&p, 4, 64));
  SHOW(cudaFreeHost(NULL));
  SHOW(cudaFreeHost(host));
  SHOW(cudaFreeHost(managed));
  SHOW(cudaFreeAsync(NULL, 0));
  SHOW(cudaMemcpy(NULL, NULL, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, NULL, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, host, 260, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(host, device, 260, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(pinned + 1, device, 256, cudaMemcpyDeviceToHost));
  SHOW(cudaMemset(device, 0, 260));
  SHOW(cudaMemset(NULL, 0, 0));
  SHOW(cudaMemset(pinned, 0, 256));
  SHOW(cudaMemcpy2D(device, 8, host, 16, 16, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 128, host, 16, 16, 3, cudaMemcpyHostToDevice));
  SHOW(cudaMemset2D(device, 8, 0, 16, 2));
  SHOW(cudaMemcpyToSymbol(host, host, 4));
  SHOW(cudaMemcpyToSymbol(table, host, 4, 16));
  SHOW(cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyFromSymbol(host, table, 4, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(table, host, 4, cudaMemcpyHostToDevice));
  SHOW(cudaHostGetDevicePointer(&p, host, 0));
  SHOW(cudaHostUnregister(host));
  SHOW(cudaHostRegister(host, sizeof host, 0));
  SHOW(cudaHostRegister(host, sizeof host, 0));
  SHOW(cudaHostUnregister(host));
  SHOW(cudaHostRegister(host, 0, 0));
  SHOW(cudaStreamAttachMemAsync(0, device, 0));
}

static void streams_and_events() {
  cudaStream_t stream;
  cudaEvent_t fresh, untimed, timed;
  float ms;
  SHOW(cudaStreamCreateWithFlags(&stream, 8));
  SHOW(cudaStreamDestroy(0));
  SHOW(cudaEventCreateWithFlags(&fresh, 64));
  cudaEventCreate(&fresh);
  cudaEventCreate(&timed);
  cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
  cudaEventRecord(timed);
  cudaEventRecord(untimed);
  cudaDeviceSynchronize();
  SHOW(cudaEventQuery(fresh));
  SHOW(cudaEventSynchronize(fresh));
  SHOW(cudaStreamWaitEvent(0, fresh));
  SHOW(cudaEventElapsedTime(&ms, timed, untimed));
  SHOW(cudaEventElapsedTime(&ms, timed, fresh));
  SHOW(cudaEventElapsedTime(NULL, timed, timed));
  SHOW(cudaEventRecord(NULL));
  SHOW(cudaEventDestroy(NULL));
}

static void kernels_and_devices() {
  int number;
  void *arguments[] = {&device};
  LAUNCH(bounded<<<1, 65>>>(device));
  SHOW(cudaLaunchKernel((void *)host, 1, 1, arguments, 0, 0));
  SHOW(cudaLaunchCooperativeKernel((void *)store, 100000, 32, arguments, 0, 0));
  SHOW(cudaFuncSetAttribute(store, cudaFuncAttributeMaxDynamicSharedMemorySize, 300000));
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, store, 0, 0));
  for (int threads : {1, 33, 100, 1024, 1025})
    for (int shared : {0, 7000, 49152, 49153}) {
      number = -1;
      int error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, store, threads, shared);
      printf("occupancy of %d threads, %d bytes: %d, error %d\n", threads, shared, number, error);
    }
  SHOW(cudaDeviceGetAttribute(&number, (cudaDeviceAttr)9999, 0));
  SHOW(cudaSetDevice(-1));
  SHOW(cudaSetDeviceFlags(0x1000));
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  int least, greatest;
  cudaDeviceGetStreamPriorityRange(&least, &greatest);
  printf("priorities %d to %d\n", least, greatest);
  for (cudaLimit limit : {cudaLimitStackSize, cudaLimitMallocHeapSize}) {
    size_t value;
    cudaDeviceGetLimit(&value, limit);
    printf("limit %d is %zu\n", limit, value);
  }
}

static void after_a_fault() {
  cudaDeviceProp properties;
  int number;
  void *p;
  store<<<1, 1>>>(NULL);
  SHOW(cudaMemcpy(host, device, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaGetLastError());
  SHOW(cudaPeekAtLastError());
  SHOW(cudaGetDeviceCount(&number));
  SHOW(cudaGetDevice(&number));
  SHOW(cudaGetDeviceProperties(&properties, 0));
  SHOW(cudaFree(device));
  LAUNCH(store<<<1, 1>>>(device));
  SHOW(cudaDeviceReset());
  SHOW(cudaMalloc(&p, 4));
}

int main() {
  setvbuf(stdout, NULL, _IOLBF, 0);
  cudaMalloc(&device, 256);
  cudaMallocHost(&pinned, 256);
  cudaMallocManaged(&managed, 256);
  memory();
  streams_and_events();
  kernels_and_devices();
  directions();
  SHOW(cudaFree(pinned));
  after_a_fault();
}
