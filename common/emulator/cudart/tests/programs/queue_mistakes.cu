// One case of queued work for each name on the command line.
#include <atomic>
#include <cstdio>
#include <cstring>
#include <thread>
#include <unistd.h>

constexpr int N = 2048, BYTES = N * sizeof(int);
static int *device, *pinned;
static cudaStream_t first, second;
static cudaEvent_t done;
static std::atomic<bool> is_open;

__global__ void fill(int *x) { x[threadIdx.x] = 7; }

__global__ void await(volatile int *flag, int *result) {
  while (!*flag) continue; // the hang
  *result = 7;
}

__global__ void print_lines(int count) {
  for (int i = 0; i < count; i++) printf("%4095d\n", i);
}

__global__ void print_wide() { printf("%5000d\n", 1); }

static void start_download() {
  fill<<<1, 32, 0, first>>>(device);
  cudaMemcpyAsync(pinned, device, BYTES, cudaMemcpyDeviceToHost, first);
  cudaEventRecord(done, first);
}

static void hold(cudaStream_t stream) {
  cudaLaunchHostFunc(
      stream,
      [](void *) {
        while (!is_open) usleep(100);
      },
      NULL);
}

static void polls() {
  for (int round = 0; round < 4; round++) {
    int refusals = 0;
    start_download();
    while ((round % 2 ? cudaEventQuery(done) : cudaStreamQuery(first)) == cudaErrorNotReady)
      refusals++;
    printf("%d:%d ", refusals, pinned[0]);
  }
}

static void ignores_stream() {
  start_download();
  cudaStreamQuery(first);
  printf("%d\n", pinned[0]);
}

// The refusals of one piece of work must not count for the next.
static void ignores_event() {
  polls();
  start_download();
  cudaEventQuery(done);
  printf("%d\n", pinned[0]);
}

static void reads_after_flag() {
  await<<<1, 1, 0, first>>>(pinned, pinned + N / 2);
  *(volatile int *)pinned = 1;
  cudaStreamQuery(first);
  printf("%d\n", pinned[N / 2]);
}

static void races_while_held() {
  hold(first);
  fill<<<1, 32, 0, first>>>(device);
  cudaMemsetAsync(device, 0, 4, second);
  is_open = true;
}

static void freed_while_held() {
  int *x;
  cudaMallocAsync(&x, BYTES, second);
  hold(first);
  cudaMemsetAsync(x, 0, BYTES, first);
  cudaFreeAsync(x, second);
  is_open = true;
}

static void never_set() {
  await<<<1, 1, 0, first>>>(pinned, device);
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}

static void never_set_polled() {
  await<<<1, 1, 0, first>>>(pinned, device);
  while (cudaStreamQuery(first) == cudaErrorNotReady) usleep(1000);
  puts(cudaGetErrorName(cudaStreamQuery(first)));
}

static void never_set_with_threads() {
  std::thread(pause).detach();
  never_set();
}

static void never_awaited() {
  await<<<1, 1, 0, first>>>(pinned, device);
  hold(second);
  _exit(0);
}

__global__ void await_for_long(volatile int *flag, int *result) {
  for (long long start = clock64(); !*flag && clock64() - start < 20000000000;) continue;
  *result = *flag;
}

static void in_time() {
  await_for_long<<<1, 1, 0, first>>>(pinned, pinned + 1);
  usleep(20000);
  *(volatile int *)pinned = 1;
  cudaStreamSynchronize(first);
  printf("%d\n", pinned[1]);
}

static void prints_much() { print_lines<<<1, 1>>>(17000); }
static void prints_wide() { print_wide<<<1, 1>>>(); }

static void prints_often() {
  for (int i = 0; i < 17; i++) print_lines<<<1, 1>>>(1000);
}

#define CASE(name)                                                                                 \
  if (strcmp(argv[1], #name) == 0) name()

int main(int, char **argv) {
  cudaMalloc(&device, BYTES);
  cudaMallocHost(&pinned, BYTES);
  cudaMemset(device, 0, BYTES);
  cudaMemset(pinned, 0, BYTES);
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaEventCreate(&done);
  CASE(polls);
  CASE(ignores_stream);
  CASE(ignores_event);
  CASE(reads_after_flag);
  CASE(races_while_held);
  CASE(freed_while_held);
  CASE(never_set);
  CASE(never_set_polled);
  CASE(never_set_with_threads);
  CASE(never_awaited);
  CASE(in_time);
  CASE(prints_much);
  CASE(prints_wide);
  CASE(prints_often);
  cudaFree(device);
  cudaFreeHost(pinned);
}
