// One host-side mistake for each name on the command line. A comment marks the line of each
// finding:
// "<- NAME SEVERITY KIND".
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include "common/emulator/abi/hooks.h"

constexpr int N = 2048, BYTES = N * sizeof(int);
static int *device, *pinned, *managed, host[2 * N];
static cudaStream_t first, second;
__constant__ int table[4];

__global__ void fill(int *x) { x[blockIdx.x * blockDim.x + threadIdx.x] = gridDim.x; }
__global__ void count(int *total) { atomicAdd(total, 1); }
__global__ void greet() { printf("hello from thread %d\n", threadIdx.x); }

static void swapped() {
  cudaMemcpy(host, device, BYTES, cudaMemcpyHostToDevice); // <- swapped error api-error
}

static void too_long() {
  gpulab_name_allocation(device, "y", "int", sizeof(int));
  cudaMemcpy(device, host, BYTES + 4, cudaMemcpyHostToDevice); // <- too_long error out-of-bounds
}

static void past_symbol() {
  cudaMemcpyToSymbol(table, host, 20); // <- past_symbol error out-of-bounds
}

static void copy_freed() {
  int *old, *fresh;
  cudaMalloc(&old, BYTES);
  cudaFree(old);
  cudaMalloc(&fresh, BYTES);
  cudaMemcpy(host, old, BYTES, cudaMemcpyDeviceToHost); // <- copy_freed error use-after-free
  cudaFree(fresh);
}

static void free_twice() {
  int *x;
  cudaMalloc(&x, 4);
  cudaFree(x);
  for (int i = 0; i < 3; i++) cudaFree(x); // <- free_twice error api-error
}

static void empty_grid() {
  fill<<<100 / 256, 256>>>(device); // <- empty_grid error api-error
}

static void dead_stream() {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaStreamDestroy(stream);
  fill<<<1, 32, 0, stream>>>(device); // <- dead_stream error api-error
}

static void host_write() {
  device[3] = 1; // <- host_write error device-pointer
}

static void library_read() {
  volatile size_t bytes = BYTES;
  memcpy(host, device, bytes); // <- library_read error device-pointer
}

static void wrong_free() {
  free(device); // <- wrong_free error device-pointer
}

static void freed_pinned() {
  cudaFreeHost(pinned);
  printf("%d\n", pinned[5]); // <- freed_pinned error use-after-free
}

static void two_streams() {
  fill<<<2, 32, 0, first>>>(device);
  fill<<<1, 32, 0, second>>>(device + 63); // <- two_streams error race
}

static void same_value() {
  fill<<<1, 32, 0, first>>>(device);
  fill<<<1, 32, 0, second>>>(device + 16); // <- same_value warning race
}

static void loose_stream() {
  cudaStream_t loose;
  cudaStreamCreateWithFlags(&loose, cudaStreamNonBlocking);
  cudaMemset(device, 0, BYTES);
  count<<<1, 32, 0, loose>>>(device); // <- loose_stream error race
}

static void early_event() {
  cudaEvent_t event;
  cudaEventCreate(&event);
  cudaEventRecord(event, first);
  fill<<<1, 32, 0, first>>>(device);
  cudaStreamWaitEvent(second, event);
  cudaMemsetAsync(device, 0, 4, second); // <- early_event error race
}

static void early_free() {
  int *x;
  cudaMallocAsync(&x, BYTES, first);
  fill<<<1, 32, 0, first>>>(x);
  cudaFreeAsync(x, second); // <- early_free error race
}

static void early_managed() {
  count<<<2, 32>>>(managed);
  printf("%d\n", managed[0]); // <- early_managed error race
}

static void wrong_stream() {
  cudaMemcpyAsync(pinned, device, BYTES, cudaMemcpyDeviceToHost, first);
  cudaStreamSynchronize(second);
  printf("%d\n", pinned[N - 1]); // <- wrong_stream error race
}

static void early_refill() {
  cudaMemcpyAsync(device, pinned, BYTES, cudaMemcpyHostToDevice, first);
  for (int i = 0; i < N; i++) pinned[i] = i; // <- early_refill error race
}

static void early_save() {
  FILE *file = fopen("/dev/null", "w");
  fill<<<N / 32, 32>>>(managed);
  fwrite(managed, 1, BYTES, file); // <- early_save error race
  fclose(file);
}

static void idle_stream() {
  fill<<<1, 32>>>(managed);
  cudaStreamSynchronize(first);
  printf("%d\n", managed[0]); // <- idle_stream error race
}

static void unset_host() {
  static int *volatile unset;
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the mistake under test
  *unset = 1; // <- unset_host error undefined-behavior
}

// clang-format off
static void huge() { int x[1 << 26]; puts((char *)x); } // <- huge error undefined-behavior
// clang-format on

static void leak() {
  void *lost;
  for (int i = 0; i < 3; i++) cudaMalloc(&lost, 100); // <- leak warning leak
}

static void chrono() {
  auto start = std::chrono::steady_clock::now();
  fill<<<1, 32>>>(device);
  auto stop = std::chrono::steady_clock::now(); // <- chrono warning timing
  printf("%d\n", stop < start);
}

static void time_of_day() {
  timeval start, stop;
  gettimeofday(&start, NULL);
  cudaMemcpyAsync(device, pinned, BYTES, cudaMemcpyHostToDevice);
  gettimeofday(&stop, NULL); // <- time_of_day warning timing
}

static void early_time() {
  cudaEvent_t start, stop;
  float milliseconds;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  fill<<<1, 32>>>(device);
  cudaEventRecord(stop);
  cudaEventElapsedTime(&milliseconds, start, stop); // <- early_time warning timing
}

static void past_host_array() {
  int *own = (int *)malloc(BYTES - 8);
  cudaMemcpy(own, device, BYTES, cudaMemcpyDeviceToHost); // <- past_host_array error out-of-bounds
  free(own);
}

static void wide_size() {
  volatile int side = 50000;
  void *matrix;
  cudaMalloc(&matrix, side * side * sizeof(float)); // <- wide_size error undefined-behavior
}

static void negative_size() {
  volatile int count = -4;
  void *matrix;
  cudaMalloc(&matrix, count * sizeof(float)); // <- negative_size warning pitfall
}

static void deletes_pinned() {
  delete[] pinned; // <- deletes_pinned error device-pointer
}

static void plain_copy_to_symbol() {
  cudaMemcpy(table + 1, host, 4, cudaMemcpyHostToDevice); // <- plain_copy_to_symbol error api-error
}

static void upload_overtaken() {
  static int large[1 << 18];
  int *x;
  cudaStream_t loose;
  cudaMalloc(&x, sizeof large);
  cudaStreamCreateWithFlags(&loose, cudaStreamNonBlocking);
  cudaMemcpy(x, large, sizeof large, cudaMemcpyHostToDevice);
  count<<<1, 32, 0, loose>>>(x); // <- upload_overtaken error race
  cudaFree(x);
}

static void fetches_a_count() {
  cudaMemcpy(host, device, N, cudaMemcpyDeviceToHost); // <- fetches_a_count warning pitfall
}

static void last_one_missing() {
  int *x;
  cudaMalloc(&x, 257 * sizeof(int));
  fill<<<1, 256>>>(x);
  cudaMemcpy(host, x, 1028, cudaMemcpyDeviceToHost); // <- last_one_missing warning uninitialized
  cudaFree(x);
}

static void sets_ones() {
  cudaMemset(device, 1, BYTES); // <- sets_ones warning pitfall
  count<<<1, 1>>>(device);
}

static void sets_a_maximum() {
  cudaMemset(device, 0x7fffffff, BYTES); // <- sets_a_maximum warning pitfall
}

// clang-format off
__global__ void by_width(int *x) { x[blockIdx.x * 50 + threadIdx.x] = 1; } // <- no_pitch warning pitfall
__global__ void bump(int *x) { ++*x; } // <- blank_managed warning uninitialized
__global__ void doubled(int *x) { *x *= 2; } // <- blank_upload warning uninitialized
// clang-format on

static void extra_stream() {
  cudaStream_t own[2];
  for (int i = 0; i <= 2; i++) cudaStreamCreate(own + i); // <- extra_stream error out-of-bounds
}

static void no_pitch() {
  int *rows;
  size_t pitch;
  cudaMallocPitch(&rows, &pitch, 50 * sizeof(int), 20);
  by_width<<<20, 50>>>(rows);
  cudaFree(rows);
}

static void blank_managed() {
  int *total;
  cudaMallocManaged(&total, sizeof *total);
  bump<<<1, 1>>>(total);
  cudaFree(total);
}

static void blank_upload() {
  int *blank;
  cudaMallocHost(&blank, BYTES);
  cudaMemcpy(device, blank, BYTES, cudaMemcpyHostToDevice);
  doubled<<<1, 1>>>(device);
  cudaMemcpy(host, device, BYTES, cudaMemcpyDeviceToHost);
  cudaFreeHost(blank);
}

static void cold_clock() {
  fill<<<1, 32>>>(device);
  cudaDeviceSynchronize();
  (void)std::chrono::steady_clock::now(); // <- cold_clock warning timing
}

// The rest raise no finding.

static void warms_up() {
  int *scratch;
  cudaMalloc(&scratch, BYTES);
  doubled<<<1, 1>>>(scratch);
  count<<<1, 32>>>(scratch + 1);
  cudaFree(scratch);
  cudaMemcpy(host, device, BYTES, cudaMemcpyDeviceToHost);
}

static void fetches_in_quarters() {
  for (int i = 0; i < N; i += N / 4) cudaMemcpy(host + i, device + i, N, cudaMemcpyDeviceToHost);
}

__global__ void negate(bool *flags) { flags[threadIdx.x] = !flags[threadIdx.x]; }

static void sets_flags() {
  cudaMemset(device, 1, BYTES);
  negate<<<1, 32>>>((bool *)device);
}

static void sweeps_whole_rows() {
  int *rows;
  size_t pitch;
  cudaMallocPitch(&rows, &pitch, 50 * sizeof(int), 20);
  fill<<<20, pitch / sizeof(int)>>>(rows);
  cudaFree(rows);
}

static void side_by_side() {
  fill<<<2, 32, 0, first>>>(device);
  fill<<<1, 32, 0, second>>>(device + 64);
  count<<<1, 32, 0, first>>>(device + 100);
  count<<<1, 32, 0, second>>>(device + 100);
  fill<<<1, 32>>>(managed);
  managed[32] = 1;
}

static void read_beside_a_copy() {
  int zeros = open("/dev/zero", O_RDONLY);
  cudaMemcpyAsync(device, pinned, 100, cudaMemcpyHostToDevice);
  if (read(zeros, pinned + 25, 100) != 100) abort();
}

static void expected_errors() {
  void *huge;
  if (cudaMalloc(&huge, 1ull << 45) != cudaErrorMemoryAllocation) abort();
  if (cudaSetDevice(5) != cudaErrorInvalidDevice) abort();
}

static void unseen_print() {
  greet<<<1, 2>>>();
  exit(4);
}

static void seen_print() {
  greet<<<1, 2>>>();
  puts("launched");
  cudaDeviceSynchronize();
  puts("finished");
}

static void cluster() {
  cudaLaunchAttribute attribute = {};
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim = {2, 1, 1};
  cudaLaunchConfig_t config = {dim3(2), dim3(32), 0, 0, &attribute, 1};
  cudaLaunchKernelEx(&config, fill, device);
  puts("went on");
}

#define CASE(name)                                                                                 \
  { #name, name }

int main(int, char **argv) {
  static const struct {
    const char *name;
    void (*run)();
  } cases[] = {CASE(swapped),
               CASE(too_long),
               CASE(past_symbol),
               CASE(copy_freed),
               CASE(free_twice),
               CASE(empty_grid),
               CASE(dead_stream),
               CASE(host_write),
               CASE(library_read),
               CASE(wrong_free),
               CASE(freed_pinned),
               CASE(two_streams),
               CASE(same_value),
               CASE(loose_stream),
               CASE(early_event),
               CASE(early_free),
               CASE(early_managed),
               CASE(wrong_stream),
               CASE(early_refill),
               CASE(early_save),
               CASE(idle_stream),
               CASE(unset_host),
               CASE(huge),
               CASE(leak),
               CASE(chrono),
               CASE(time_of_day),
               CASE(early_time),
               CASE(past_host_array),
               CASE(wide_size),
               CASE(negative_size),
               CASE(deletes_pinned),
               CASE(plain_copy_to_symbol),
               CASE(upload_overtaken),
               CASE(fetches_a_count),
               CASE(last_one_missing),
               CASE(sets_ones),
               CASE(sets_a_maximum),
               CASE(extra_stream),
               CASE(no_pitch),
               CASE(blank_managed),
               CASE(blank_upload),
               CASE(cold_clock),
               CASE(warms_up),
               CASE(fetches_in_quarters),
               CASE(sets_flags),
               CASE(sweeps_whole_rows),
               CASE(side_by_side),
               CASE(read_beside_a_copy),
               CASE(expected_errors),
               CASE(unseen_print),
               CASE(seen_print),
               CASE(cluster)};
  if (strcmp(argv[1], "cold_clock") == 0) (void)std::chrono::steady_clock::now();
  // As a sanitizer's shadow is on 64-bit Arm, something is then in the way of the usual addresses.
  for (size_t at = 1ull << 45; getenv("CROWDED") && at < 1ull << 47; at += 1ull << 42)
    (void)mmap((void *)at, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  cudaMalloc(&device, BYTES);
  cudaMemset(device, 0, BYTES);
  cudaMallocHost(&pinned, BYTES);
  cudaMallocManaged(&managed, BYTES);
  pinned[0] = managed[0] = 0;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaDeviceSynchronize();
  for (const auto &one : cases)
    if (strcmp(one.name, argv[1]) == 0) one.run();
  cudaFree(device);
  cudaFreeHost(pinned);
  cudaFree(managed);
}
