// What a program sees of work that is queued and not yet done. queue_behaviour.txt is an H100's
// output, and queue_behaviour_misused.txt that with an argument. Flags hold the work back, so no
// line depends on how fast anything is.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <unistd.h>

#define SHOW(call) printf("%s -> %s\n", #call, cudaGetErrorName(call))
#define VALUE(expression) printf("%s = %d\n", #expression, (int)(expression))

__global__ void store(int *to, int value) { *to = value; }
__global__ void twice(int *x) { *x *= 2; }

__global__ void await(volatile int *flag, const volatile int *from, int *to) {
  while (!*flag) continue;
  to[blockIdx.x * blockDim.x + threadIdx.x] = *from;
}

__global__ void count_until(volatile int *flag, volatile int *rounds) {
  do *rounds = *rounds % 1000 + 1;
  while (!*flag);
}

__global__ void publish(int *data, int value, volatile int *flag) {
  *data = value;
  __threadfence_system();
  *flag = 1;
}

__global__ void answer(volatile int *asked, volatile int *answered, int rounds) {
  for (int round = 1; round <= rounds; round++) {
    while (*asked != round) continue;
    *answered = round;
  }
}

__global__ void ask(volatile int *asked, volatile int *answered, int rounds) {
  for (int round = 1; round <= rounds; round++) {
    *asked = round;
    while (*answered != round) continue;
  }
}

// In mapped memory and on the device, and zeroed before each part.
struct Shared {
  volatile int flag, other_flag;
  int input, results[128];
};

static Shared *host, *device;
static cudaStream_t first, second;
static cudaEvent_t before, after;
static std::atomic<bool> is_open;
static std::string order;

static void wait_until_open(void *) {
  while (!is_open) usleep(100);
}

static void append(void *letter) { order += (const char *)letter; }

static int download(const int *from) {
  int value;
  cudaMemcpy(&value, from, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

static void queries() {
  float milliseconds;
  SHOW(cudaStreamQuery(first));
  cudaEventRecord(before, first);
  await<<<2, 64, 0, first>>>(&host->flag, &host->input, host->results);
  cudaEventRecord(after, first);
  int refusals = 0;
  for (int i = 0; i < 100; i++) refusals += cudaStreamQuery(first) == cudaErrorNotReady;
  VALUE(refusals);
  SHOW(cudaGetLastError());
  SHOW(cudaEventQuery(after));
  SHOW(cudaEventSynchronize(before));
  SHOW(cudaEventQuery(before));
  SHOW(cudaEventElapsedTime(&milliseconds, before, after));
  SHOW(cudaGetLastError());
  SHOW(cudaStreamQuery(second));
  cudaStreamWaitEvent(second, after);
  SHOW(cudaStreamQuery(second));
  host->input = 7;
  host->flag = 1;
  while (cudaEventQuery(after) == cudaErrorNotReady) continue;
  VALUE(host->results[127]);
  SHOW(cudaEventQuery(after));
  SHOW(cudaEventElapsedTime(&milliseconds, before, after));
}

static void default_stream() {
  cudaStream_t blocking, idle;
  cudaStreamCreate(&blocking);
  cudaStreamCreate(&idle);
  await<<<1, 1, 0, blocking>>>(&host->flag, &host->input, device->results);
  SHOW(cudaStreamQuery(0));
  twice<<<1, 1>>>(device->results);
  SHOW(cudaStreamQuery(idle));
  SHOW(cudaStreamDestroy(blocking));
  host->input = 4;
  host->flag = 1;
  VALUE(download(device->results));
  cudaStreamDestroy(idle);
}

static void callback_holds_its_stream_back() {
  static std::thread::id callers[2];
  auto note_caller = [](void *caller) { *(std::thread::id *)caller = std::this_thread::get_id(); };
  cudaLaunchHostFunc(first, note_caller, &callers[0]);
  cudaLaunchHostFunc(first, append, (void *)"a");
  cudaLaunchHostFunc(first, wait_until_open, NULL);
  int pageable = 21;
  SHOW(cudaMemcpyAsync(&device->input, &pageable, sizeof(int), cudaMemcpyHostToDevice, first));
  pageable = 0;
  twice<<<1, 1, 0, first>>>(&device->input);
  cudaMemcpyAsync(host->results, &device->input, sizeof(int), cudaMemcpyDeviceToHost, first);
  publish<<<1, 1, 0, first>>>(&host->input, 1, &host->flag);
  cudaLaunchHostFunc(first, append, (void *)"b");
  cudaLaunchHostFunc(first, note_caller, &callers[1]);
  store<<<1, 1, 0, second>>>(host->results + 1, 5);
  SHOW(cudaStreamSynchronize(second));
  VALUE(host->results[1]);
  usleep(20000);
  VALUE(host->flag);
  SHOW(cudaStreamQuery(first));
  is_open = true;
  SHOW(cudaStreamSynchronize(first));
  VALUE(host->results[0]);
  VALUE(order == "ab");
  VALUE(callers[0] == std::this_thread::get_id());
  VALUE(callers[0] == callers[1]);
}

static void wait_keeps_the_record_that_it_saw() {
  cudaLaunchHostFunc(first, wait_until_open, NULL);
  store<<<1, 1, 0, first>>>(&device->input, 3);
  cudaEventRecord(after, first);
  cudaStreamWaitEvent(second, after);
  twice<<<1, 1, 0, second>>>(&device->input);
  cudaEventRecord(after, 0);
  SHOW(cudaEventSynchronize(after));
  SHOW(cudaStreamQuery(second));
  is_open = true;
  SHOW(cudaStreamSynchronize(second));
  VALUE(download(&device->input));
}

static void callback_runs_with_no_further_call() {
  store<<<1, 1, 0, first>>>(&host->input, 6);
  cudaStreamAddCallback(
      first,
      [](cudaStream_t stream, cudaError_t status, void *) {
        VALUE(stream == first);
        SHOW(status);
        VALUE(host->input);
      },
      NULL, 0);
  publish<<<1, 1, 0, first>>>(host->results, 8, &host->flag);
  while (!host->flag) continue;
  VALUE(host->results[0]);
}

static void host_and_kernel_take_turns() {
  answer<<<1, 1, 0, first>>>(&host->flag, &host->other_flag, 50);
  for (int round = 1; round <= 50; round++) {
    host->flag = round;
    while (host->other_flag != round) continue;
  }
  VALUE(host->other_flag);
}

static void kernels_take_turns() {
  answer<<<1, 1, 0, first>>>(&device->flag, &device->other_flag, 50);
  ask<<<1, 1, 0, second>>>(&device->flag, &device->other_flag, 50);
  SHOW(cudaDeviceSynchronize());
  VALUE(download((int *)&device->other_flag));
}

static void busy_kernel_is_told_to_stop() {
  count_until<<<1, 1, 0, first>>>(&host->flag, &host->other_flag);
  while (!host->other_flag) continue;
  host->flag = 1;
  SHOW(cudaStreamSynchronize(first));
}

static void copy_sets_the_flag() {
  const int nine = 9, one = 1;
  await<<<1, 32, 0, first>>>(&device->flag, &device->input, device->results);
  cudaMemcpyAsync(&device->input, &nine, sizeof(int), cudaMemcpyHostToDevice, second);
  cudaMemcpyAsync((int *)&device->flag, &one, sizeof(int), cudaMemcpyHostToDevice, second);
  SHOW(cudaStreamSynchronize(first));
  VALUE(download(device->results + 31));
}

static void other_thread_sets_the_flag() {
  await<<<1, 1, 0, first>>>(&host->flag, &host->input, host->results);
  std::thread setter([] { usleep(50000), host->input = 10, host->flag = 1; });
  SHOW(cudaDeviceSynchronize());
  setter.join();
  VALUE(host->results[0]);
}

static void callback_sets_the_flag() {
  await<<<1, 1, 0, first>>>(&host->flag, &host->input, host->results);
  cudaLaunchHostFunc(
      second, [](void *) { usleep(50000), host->input = 11, host->flag = 1; }, NULL);
  SHOW(cudaDeviceSynchronize());
  VALUE(host->results[0]);
}

static void flag_in_registered_memory() {
  Shared *own = (Shared *)calloc(1, sizeof *own), *mapped;
  cudaHostRegister(own, sizeof *own, cudaHostRegisterMapped);
  cudaHostGetDevicePointer(&mapped, own, 0);
  await<<<1, 1, 0, first>>>(&mapped->flag, &mapped->input, mapped->results);
  own->input = 12;
  own->flag = 1;
  SHOW(cudaStreamSynchronize(first));
  VALUE(own->results[0]);
  cudaHostUnregister(own);
  free(own);
}

static void calls_inside_a_callback() {
  cudaLaunchHostFunc(
      first,
      [](void *) {
        int number;
        void *memory;
        cudaEvent_t event;
        SHOW(cudaMalloc(&memory, 4));
        SHOW(cudaGetLastError());
        SHOW(cudaMemsetAsync(device, 0, 4, second));
        SHOW(cudaMemcpy(&number, device, 4, cudaMemcpyDeviceToHost));
        SHOW(cudaStreamQuery(second));
        SHOW(cudaEventCreate(&event));
        SHOW(cudaEventRecord(after, second));
        SHOW(cudaStreamSynchronize(second));
        SHOW(cudaDeviceSynchronize());
        SHOW((store<<<1, 1, 0, second>>>(&device->input, 1), cudaGetLastError()));
        SHOW(cudaFree(NULL));
        SHOW(cudaGetDeviceCount(&number));
        SHOW(cudaGetDevice(&number));
        SHOW(cudaSetDevice(0));
        SHOW(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 0));
      },
      NULL);
  SHOW(cudaStreamSynchronize(first));
  SHOW(cudaGetLastError());
}

static void callbacks_after_a_fault() {
  store<<<1, 1, 0, first>>>(NULL, 1);
  cudaLaunchHostFunc(first, append, (void *)"c");
  SHOW(cudaStreamSynchronize(first));
  VALUE(order.size());
}

#define PART(name) puts("# " #name), start_afresh(), name(), cudaDeviceSynchronize()

static void start_afresh() {
  cudaMemset(device, 0, sizeof *device);
  cudaMemset(host, 0, sizeof *host);
  cudaDeviceSynchronize();
  is_open = false;
  order.clear();
}

// With an argument it makes mistakes instead.
int main(int argc, char **) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  cudaHostAlloc(&host, sizeof *host, cudaHostAllocMapped);
  cudaMalloc(&device, sizeof *device);
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaEventCreate(&before);
  cudaEventCreate(&after);
  // A card loads a kernel when it is first used, and may wait for running ones to do so.
  cudaFuncAttributes unused;
  for (void *kernel : {(void *)store, (void *)twice, (void *)await, (void *)count_until,
                       (void *)publish, (void *)answer, (void *)ask})
    cudaFuncGetAttributes(&unused, kernel);
  if (argc > 1) {
    PART(calls_inside_a_callback);
    PART(callbacks_after_a_fault);
    return 0;
  }
  PART(queries);
  PART(default_stream);
  PART(callback_holds_its_stream_back);
  PART(wait_keeps_the_record_that_it_saw);
  PART(callback_runs_with_no_further_call);
  PART(host_and_kernel_take_turns);
  PART(kernels_take_turns);
  PART(busy_kernel_is_told_to_stop);
  PART(copy_sets_the_flag);
  PART(other_thread_sets_the_flag);
  PART(callback_sets_the_flag);
  PART(flag_in_registered_memory);
  cudaFreeHost(host);
  cudaFree(device);
}
