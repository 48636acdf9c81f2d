// Uses each family of runtime calls correctly, and checks the results. It must raise no finding.
#include <chrono>
#include <cstring>
#include <thread>
#include <vector>

#include "expect.h"

constexpr int N = 3000, BYTES = N * sizeof(int);

__constant__ int weights[4] = {1, 2, 3, 4};
__device__ int total = 5;
__managed__ int visits = 7;

__global__ void add(int *x, int n, int amount) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    x[i] += amount;
}

__global__ void use_variables() {
  atomicAdd(&total, weights[threadIdx.x]);
  atomicAdd(&visits, 1);
}

struct Mixed {
  char small;
  double wide;
  short middle[3];
};

__global__ void unpack(char first, Mixed mixed, double *out, bool last) {
  *out = first + mixed.small + mixed.wide + mixed.middle[2] + last;
}

__global__ void use_far_shared(int *out, int count) {
  extern __shared__ int words[];
  words[count - 1] = 9;
  *out = words[count - 1];
}

__global__ void use_heap(int *out) {
  int *own = (int *)malloc(4 * sizeof(int));
  own[3] = threadIdx.x;
  out[threadIdx.x] = own[3];
  free(own);
}

__global__ void publish(int *data, volatile int *flag) {
  *data = 42;
  __threadfence_system();
  *flag = 1;
}

static int *zeroed_on_device(int n) {
  int *x;
  OK(cudaMalloc(&x, n * sizeof(int)));
  OK(cudaMemset(x, 0, n * sizeof(int)));
  return x;
}

static bool all_equal(const int *x, int n, int value) {
  std::vector<int> copy(n);
  OK(cudaMemcpy(copy.data(), x, n * sizeof(int), cudaMemcpyDefault));
  for (int element : copy)
    if (element != value) return false;
  return true;
}

static void copies_larger_than_the_window() {
  const int n = 700001;
  std::vector<int> sent(n), received(n);
  for (int i = 0; i < n; i++) sent[i] = i * 7;
  int *first = zeroed_on_device(n), *second = zeroed_on_device(n);
  OK(cudaMemcpy(first, sent.data(), n * sizeof(int), cudaMemcpyHostToDevice));
  OK(cudaMemcpy(second, first, n * sizeof(int), cudaMemcpyDeviceToDevice));
  OK(cudaMemcpy(received.data(), second, n * sizeof(int), cudaMemcpyDeviceToHost));
  EXPECT(sent == received);
  OK(cudaMemcpy(received.data(), sent.data() + 1, sizeof(int), cudaMemcpyHostToHost));
  EXPECT(received[0] == 7);
  OK(cudaFree(first));
  OK(cudaFree(second));
}

static void pitched_memory() {
  char sent[4][5][10], received[4][5][10] = {}, *rows;
  for (size_t i = 0; i < sizeof sent; i++) ((char *)sent)[i] = (char)i;
  size_t pitch;
  OK(cudaMallocPitch(&rows, &pitch, 10, 5));
  EXPECT(pitch == 512);
  OK(cudaMemcpy2D(rows, pitch, sent[0], 10, 10, 5, cudaMemcpyHostToDevice));
  OK(cudaMemset2D(rows + pitch + 2, pitch, 99, 3, 2));
  OK(cudaMemcpy2D(received[0], 10, rows, pitch, 10, 5, cudaMemcpyDeviceToHost));
  EXPECT(received[0][2][4] == 99 && received[0][2][5] == 25 && received[0][3][4] == 34);
  OK(cudaFree(rows));

  cudaMemcpy3DParms copy = {};
  copy.extent = make_cudaExtent(10, 5, 4);
  OK(cudaMalloc3D(&copy.dstPtr, copy.extent));
  OK(cudaMemset3D(copy.dstPtr, 0, copy.extent));
  copy.srcPtr = make_cudaPitchedPtr(sent, 10, 10, 5);
  copy.kind = cudaMemcpyDefault;
  OK(cudaMemcpy3D(&copy));
  copy.srcPtr = copy.dstPtr;
  copy.dstPtr = make_cudaPitchedPtr(received, 10, 10, 5);
  OK(cudaMemcpy3D(&copy));
  EXPECT(memcmp(sent, received, sizeof sent) == 0);
  OK(cudaFree(copy.srcPtr.ptr));
}

static void variables() {
  int ten = 10, result, *address;
  size_t bytes;
  visits++;
  OK(cudaMemcpyToSymbol(weights, &ten, sizeof ten, 2 * sizeof(int)));
  use_variables<<<1, 4>>>();
  OK(cudaMemcpyFromSymbol(&result, total, sizeof result));
  EXPECT(result == 5 + 1 + 2 + 10 + 4 && visits == 12);
  OK(cudaGetSymbolAddress((void **)&address, total));
  EXPECT(all_equal(address, 1, result));
  OK(cudaGetSymbolSize(&bytes, weights));
  EXPECT(bytes == sizeof weights);
}

static cudaMemoryType type_of(const void *pointer) {
  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, pointer));
  return attributes.type;
}

static void memory_shared_with_the_host() {
  int *pinned, *mapped, *managed, *registered = (int *)calloc(N, sizeof(int));
  OK(cudaHostAlloc(&pinned, BYTES, cudaHostAllocMapped));
  OK(cudaHostGetDevicePointer(&mapped, pinned, 0));
  OK(cudaMallocManaged(&managed, BYTES));
  EXPECT(type_of(registered) == cudaMemoryTypeUnregistered);
  OK(cudaHostRegister(registered, BYTES, cudaHostRegisterMapped));
  for (int i = 0; i < N; i++) pinned[i] = 1, managed[i] = 2, registered[i] = 3;
#if CUDART_VERSION >= 13000
  OK(cudaMemPrefetchAsync(managed, BYTES, {cudaMemLocationTypeDevice, 0}, 0));
  OK(cudaMemAdvise(managed, BYTES, cudaMemAdviseSetAccessedBy, {cudaMemLocationTypeDevice, 0}));
#else
  OK(cudaMemPrefetchAsync(managed, BYTES, 0));
  OK(cudaMemAdvise(managed, BYTES, cudaMemAdviseSetAccessedBy, 0));
#endif
  for (int *x : {mapped, managed, registered}) add<<<4, 64>>>(x, N, 10);
  OK(cudaDeviceSynchronize());
  EXPECT(pinned[N - 1] == 11 && managed[N - 1] == 12 && registered[N - 1] == 13);
  OK(cudaMemcpy(registered + 1, managed, sizeof(int), cudaMemcpyDefault));
  EXPECT(registered[0] == 13 && registered[1] == 12 && registered[2] == 13);
  EXPECT(type_of(pinned + 1) == cudaMemoryTypeHost && type_of(managed) == cudaMemoryTypeManaged);
  OK(cudaHostUnregister(registered));
  OK(cudaFreeHost(pinned));
  OK(cudaFree(managed));
  free(registered);
}

// The host fills one chunk while its neighbours, on the same pages, are on their way.
static void pipeline() {
  const int chunks = 6, length = N / chunks;
  int *host, *device = zeroed_on_device(N);
  cudaStream_t streams[2];
  OK(cudaMallocHost(&host, BYTES));
  for (cudaStream_t &stream : streams) OK(cudaStreamCreate(&stream));
  for (int chunk = 0; chunk < chunks; chunk++) {
    int *from = host + chunk * length, *to = device + chunk * length;
    cudaStream_t stream = streams[chunk % 2];
    for (int i = 0; i < length; i++) from[i] = 4;
    OK(cudaMemcpyAsync(to, from, length * sizeof(int), cudaMemcpyHostToDevice, stream));
    EXPECT(from[0] == 4); // both only read it
    add<<<2, 64, 0, stream>>>(to, length, 1);
    OK(cudaMemcpyAsync(from, to, length * sizeof(int), cudaMemcpyDeviceToHost, stream));
  }
  OK(cudaStreamSynchronize(streams[0]));
  EXPECT(host[length - 1] == 5);
  while (cudaStreamQuery(streams[1]) == cudaErrorNotReady) continue;
  EXPECT(host[length] == 5 && host[N - 1] == 5);
  for (cudaStream_t stream : streams) OK(cudaStreamDestroy(stream));
  OK(cudaFreeHost(host));
  OK(cudaFree(device));
}

static void ways_to_order_streams() {
  int *x = zeroed_on_device(N), *scratch;
  cudaStream_t blocking, loose;
  cudaEvent_t done;
  unsigned flags;
  OK(cudaStreamCreate(&blocking));
  OK(cudaStreamCreateWithPriority(&loose, cudaStreamNonBlocking, -1));
  OK(cudaStreamGetFlags(loose, &flags));
  EXPECT(flags == cudaStreamNonBlocking);
  OK(cudaEventCreateWithFlags(&done, cudaEventDisableTiming));
  add<<<4, 64, 0, blocking>>>(x, N, 1); // after the memset, through the default stream
  add<<<4, 64>>>(x, N, 1);
  OK(cudaEventRecord(done));
  OK(cudaStreamWaitEvent(loose, done));
  OK(cudaMallocAsync(&scratch, BYTES, loose));
  OK(cudaMemcpyAsync(scratch, x, BYTES, cudaMemcpyDeviceToDevice, loose));
  add<<<4, 64, 0, loose>>>(scratch, N, 1);
  OK(cudaMemcpyAsync(x, scratch, BYTES, cudaMemcpyDeviceToDevice, loose));
  OK(cudaFreeAsync(scratch, loose));
  OK(cudaEventRecord(done, loose));
  OK(cudaEventSynchronize(done));
  add<<<4, 64, 0, cudaStreamPerThread>>>(x, N, 1);
  EXPECT(all_equal(x, N, 4));
  OK(cudaEventDestroy(done));
  OK(cudaStreamDestroy(blocking));
  OK(cudaStreamDestroy(loose));
  OK(cudaFree(x));
}

static void callbacks_and_flags() {
  int *shared;
  OK(cudaMallocHost(&shared, 2 * sizeof(int)));
  shared[0] = shared[1] = 0;
  add<<<1, 1>>>(shared, 1, 3);
  OK(cudaLaunchHostFunc(
      0, [](void *x) { *(int *)x *= 2; }, shared));
  add<<<1, 1>>>(shared, 1, 1);
  OK(cudaStreamAddCallback(
      0, [](cudaStream_t, cudaError_t, void *x) { *(int *)x *= 10; }, shared, 0));
  OK(cudaStreamSynchronize(0));
  EXPECT(shared[0] == 70);

  publish<<<1, 1>>>(shared, shared + 1);
  while (!((volatile int *)shared)[1]) cudaPeekAtLastError();
  EXPECT(shared[0] == 42);
  OK(cudaFreeHost(shared));
}

static void host_threads() {
  std::vector<std::thread> threads;
  for (int t = 1; t <= 4; t++)
    threads.emplace_back([t] {
      int *x = zeroed_on_device(N);
      for (int round = 0; round < 20; round++) add<<<2, 32, 0, cudaStreamPerThread>>>(x, N, t);
      EXPECT(all_equal(x, N, 20 * t));
      OK(cudaFree(x));
      EXPECT(cudaSetDevice(99) == cudaErrorInvalidDevice); // stays this thread's own error
    });
  for (std::thread &thread : threads) thread.join();
  OK(cudaGetLastError());
}

static void launches() {
  double *sum, result;
  OK(cudaMalloc(&sum, sizeof *sum));
  unpack<<<1, 1>>>(1, Mixed{2, 0.5, {0, 0, 40}}, sum, true);
  OK(cudaMemcpy(&result, sum, sizeof result, cudaMemcpyDeviceToHost));
  EXPECT(result == 44.5);
  OK(cudaFree(sum));

  int *x = zeroed_on_device(N), n = N, amount = 2, count = 20000;
  void *arguments[] = {&x, &n, &amount};
  OK(cudaLaunchKernel((void *)add, 2, 64, arguments, 0, 0));
  cudaLaunchConfig_t config = {dim3(2), dim3(64), 0, 0, NULL, 0};
  OK(cudaLaunchKernelEx(&config, add, x, n, amount));
  EXPECT(all_equal(x, N, 4));
  OK(cudaFuncSetAttribute(use_far_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 4 * count));
  use_far_shared<<<1, 1, 4 * count>>>(x, count);
  EXPECT(all_equal(x, 1, 9));
  use_heap<<<1, 8>>>(x);
  EXPECT(all_equal(x + 7, 1, 7));
  OK(cudaFree(x));
}

static void occupancy_and_properties() {
  cudaDeviceProp card;
  cudaFuncAttributes kernel;
  int blocks, threads, attribute;
  OK(cudaGetDeviceProperties(&card, 0));
  OK(cudaDeviceGetAttribute(&attribute, cudaDevAttrMultiProcessorCount, 0));
  EXPECT(attribute == card.multiProcessorCount && card.warpSize == 32);
  OK(cudaFuncGetAttributes(&kernel, add));
  EXPECT(kernel.maxThreadsPerBlock == card.maxThreadsPerBlock && kernel.sharedSizeBytes == 0);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 256, 0));
  EXPECT(blocks == card.maxThreadsPerMultiProcessor / 256);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 32, 40 * 1024));
  EXPECT(blocks == (int)(card.sharedMemPerMultiprocessor / (41 * 1024)));
  OK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, add));
  EXPECT(blocks * threads == card.multiProcessorCount * card.maxThreadsPerMultiProcessor);

  size_t before, after, whole;
  OK(cudaMemGetInfo(&before, &whole));
  void *large;
  OK(cudaMalloc(&large, 1 << 30));
  OK(cudaMemGetInfo(&after, &whole));
  EXPECT(whole == card.totalGlobalMem && before - after >= 1 << 30);
  OK(cudaFree(large));

  cudaMemPool_t pool;
  unsigned long long threshold = 12345, read_back;
  OK(cudaDeviceGetDefaultMemPool(&pool, 0));
  OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
  OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &read_back));
  EXPECT(read_back == threshold);
}

static void timing() {
  int *x = zeroed_on_device(N);
  cudaEvent_t start, stop;
  float milliseconds;
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&stop));
  add<<<4, 64>>>(x, N, 1); // a warm-up need not be waited for
  auto began = std::chrono::steady_clock::now();
  OK(cudaEventRecord(start));
  add<<<4, 64>>>(x, N, 1);
  OK(cudaEventRecord(stop));
  OK(cudaEventSynchronize(stop));
  EXPECT(std::chrono::steady_clock::now() > began);
  OK(cudaEventElapsedTime(&milliseconds, start, stop));
  EXPECT(milliseconds > 0);
  OK(cudaFree(x));
}

static void reset() {
  zeroed_on_device(N); // the reset frees it
  OK(cudaDeviceReset());
  int result;
  OK(cudaMemcpyFromSymbol(&result, total, sizeof result));
  EXPECT(result == 5);
}

int main() {
  copies_larger_than_the_window();
  pitched_memory();
  variables();
  memory_shared_with_the_host();
  pipeline();
  ways_to_order_streams();
  callbacks_and_flags();
  host_threads();
  launches();
  occupancy_and_properties();
  timing();
  reset();
  puts("all right");
}
