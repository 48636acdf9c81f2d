// Uses the device features beyond plain arithmetic, and prints a digest of each kernel's results.
// features.txt is what an H200 printed.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cstdio>
#include <cuda/barrier>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

namespace cg = cooperative_groups;

constexpr int kBlocks = 3, kThreads = 128, kCount = kBlocks * kThreads;

__device__ int global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ __attribute__((noinline)) int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

// Each level reads its caller's array, so the levels' local memory must be distinct.
__device__ __attribute__((noinline)) int nested_sum(const int *outer, int depth) {
  int own[4];
  for (int i = 0; i < 4; i++) own[(i + depth) % 4] = outer[i] + depth;
  return depth == 0 ? own[outer[0] % 4] : nested_sum(own, depth - 1) * 3 + own[depth % 4];
}

__global__ void recursion(int *out) {
  int i = global_index(), start[4] = {i, 2, 3, 4};
  out[i] = fibonacci(i % 11) + nested_sum(start, i % 5);
}

struct Shape {
  __device__ virtual int area(int size) const { return size * size; }
};
struct Triangle : Shape {
  __device__ int area(int size) const override { return size * size / 2; }
};
__device__ int twice(int x) { return 2 * x; }
__device__ int (*choices[2])(int) = {twice, fibonacci};
__device__ __attribute__((noinline)) int area_of(const Shape *shape, int size) {
  return shape->area(size);
}

__global__ void indirect_calls(int *out) {
  int i = global_index();
  Shape square;
  Triangle triangle;
  out[i] = choices[i % 2](i % 9) + area_of(i % 3 ? &square : &triangle, i);
}

struct Mixed {
  char letter;
  short small[3];
  double large;
  int words[5];
};

__device__ __attribute__((noinline)) Mixed changed(Mixed mixed, int i) {
  mixed.words[i % 5] += mixed.small[i % 3];
  mixed.letter -= i;
  mixed.large *= i;
  return mixed;
}

__global__ void structures(int *out, const __grid_constant__ Mixed given) {
  int i = global_index();
  Mixed result = changed(given, i);
  out[i] = result.letter + result.words[i % 5] + (int)result.large + given.words[i % 4];
}

__constant__ int primes[5] = {2, 3, 5, 7, 11};
__device__ int squares[4] = {0, 1, 4, 9};
__device__ const int *third_square = &squares[2];
__device__ __attribute__((noinline)) int read_anywhere(const int *place) {
  return *place + 1000 * __isShared(place) + 2000 * __isLocal(place);
}

__global__ void generic_addresses(int *out) {
  __shared__ int tile[kThreads];
  int i = global_index(), own[2] = {i, -i};
  tile[threadIdx.x] = 3 * i;
  __syncthreads();
  const int *places[] = {&tile[(i + 1) % kThreads], &own[i / 4 % 2], &primes[i % 5], third_square};
  out[i] = read_anywhere(places[i % 4]);
}

__global__ void device_heap(int *out) {
  int i = global_index();
  unsigned last = (unsigned)i % 7;
  int *numbers = (int *)malloc((last + 1) * sizeof(int));
  for (unsigned k = 0; k <= last; k++) numbers[k] = i + (int)k;
  out[i] = numbers[last] + numbers[0];
  free(numbers);
}

// The lanes that run together after branches and loops, as the counters will see them.
__global__ void reconvergence(int *out) {
  int i = global_index();
  unsigned seen = 0;
  for (int round = 0; round < out[i] + i % 5; round++) {
    if ((i + round) % 3 == 0) {
      seen = seen * 7 + __activemask();
      continue;
    }
    seen = seen * 5 + fibonacci(i % 4) + __activemask();
  }
  out[i] = seen ^ __activemask();
}

__global__ void divergent_shuffles(int *out) {
  int i = global_index();
  if (i % 32 >= 24) return;
  if (i % 2)
    out[i] = __shfl_xor_sync(0xFFFFFF, 3 * i, 1);
  else
    out[i] = 1 + __shfl_xor_sync(0xFFFFFF, fibonacci(i % 6), 1);
}

// Two warps produce and two consume, through barriers that the others never touch.
__global__ void named_barriers(int *out) {
  __shared__ int mailbox[2][32];
  int i = global_index(), pair = threadIdx.x / 64, lane = threadIdx.x % 32;
  for (int round = 0; round < 3; round++) {
    if (threadIdx.x / 32 % 2) {
      mailbox[pair][lane] = i * round;
      asm volatile("bar.arrive %0, 64;" ::"r"(1 + pair) : "memory");
      asm volatile("bar.sync %0, 64;" ::"r"(3 + pair) : "memory");
    } else {
      asm volatile("bar.sync %0, 64;" ::"r"(1 + pair) : "memory");
      out[i] += mailbox[pair][31 - lane];
      asm volatile("bar.arrive %0, 64;" ::"r"(3 + pair) : "memory");
    }
  }
  out[i] += __syncthreads_count(i % 3) + 1000 * __syncthreads_or(i == 130);
}

__global__ void groups(int *out) {
  int i = global_index();
  auto eight = cg::tiled_partition<8>(cg::this_thread_block());
  auto two_warps = cg::tiled_partition<64>(cg::this_thread_block());
  auto alike = cg::labeled_partition(cg::tiled_partition<32>(cg::this_thread_block()), i % 3);
  out[i] = cg::inclusive_scan(eight, i) + cg::reduce(two_warps, i, cg::greater<int>()) +
           cg::reduce(alike, i, cg::plus<int>());
}

__global__ void grid_sync(int *out) {
  int i = global_index();
  for (int round = 0; round < 3; round++) {
    int next = out[(i + 200) % kCount] + i;
    cg::this_grid().sync();
    out[i] = next;
    cg::this_grid().sync();
  }
}

__device__ int chain_total, chain_turn;

// Every block waits for the one after it, which the emulator has not started yet.
__global__ void waiting_blocks(int *out) {
  if (threadIdx.x) return;
  while (atomicAdd(&chain_turn, 0) != kBlocks - 1 - (int)blockIdx.x) __nanosleep(20);
  __threadfence();
  out[blockIdx.x] = chain_total = chain_total * 10 + blockIdx.x + 1;
  __threadfence();
  atomicAdd(&chain_turn, 1);
}

__device__ int4 source[kThreads] = {{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}};

__global__ void asynchronous_copies(int *out) {
  __shared__ int4 first[kThreads], second[kThreads];
  // As plain storage, since a __shared__ variable cannot have a constructor.
  __shared__ unsigned long long barrier_storage;
  auto &barrier = reinterpret_cast<cuda::barrier<cuda::thread_scope_block> &>(barrier_storage);
  int t = threadIdx.x;
  if (t == 0) init(&barrier, kThreads);
  __syncthreads();
  cuda::memcpy_async(&first[t], &source[t % 3], cuda::aligned_size_t<16>(16), barrier);
  barrier.arrive_and_wait();
  __pipeline_memcpy_async(&second[t], &source[t % 2], 16, t % 3 * 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  barrier.arrive_and_wait();
  out[global_index()] =
      first[kThreads - 1 - t].y + 100 * second[t ^ 37].z + 10000 * second[t ^ 37].w;
}

// These are built from exactly rounded instructions, so they agree to the last bit.
__global__ void maths_library(int *out) {
  int i = global_index();
  float x = (i + 1) * (i % 2 ? 0.37f : 1.3e5f);
  double y = __dadd_rn(sin((double)x * 1e5), exp(-i / 50.0));
  __half2 h = __hfma2(__floats2half2_rn(i, 0.1f), __float2half2_rn(0.3f), __float2half2_rn(1));
  out[i] = __float_as_int(sinf(x)) ^ __float_as_int(cosf(x)) * 3 ^ __float_as_int(logf(x)) * 5 ^
           __double2loint(y) ^ __half_as_short(__low2half(h)) ^
           __bfloat16_as_short(__float2bfloat16(x));
}

__global__ void formats(int *out) {
  out[0] =
      printf("%5d|%-5u|%#x|%lld|%c|%hd|%%|%05d\n", -3, 4u, 255, -(1ll << 40), 'q', (short)-7, 42);
  printf("%f|%.2e|%10.3g|%s|%.3s|%8s|%lu\n", 1.5f, 12345.678, 0.0001234, "whole", "cut off",
         "right", sizeof(Mixed));
}

static int *d_out;

static void report(const char *name) {
  int out[kCount];
  cudaError_t status = cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
  unsigned digest = 0;
  for (int value : out) digest = digest * 1000003u + value;
  printf("%s %08x %s\n", name, digest, cudaGetErrorName(status));
  cudaMemset(d_out, 0, sizeof out);
}

#define RUN(kernel, ...) (kernel<<<kBlocks, kThreads>>>(d_out, ##__VA_ARGS__), report(#kernel))

int main() {
  cudaDeviceSetLimit(cudaLimitStackSize, 4096);
  cudaMalloc(&d_out, kCount * sizeof(int));
  cudaMemset(d_out, 0, kCount * sizeof(int));
  RUN(recursion);
  RUN(indirect_calls);
  RUN(structures, Mixed{'z', {-1, 2, -3}, 2.5, {10, 20, 30, 40, 50}});
  RUN(generic_addresses);
  RUN(device_heap);
  RUN(reconvergence);
  RUN(divergent_shuffles);
  RUN(named_barriers);
  RUN(groups);
  RUN(waiting_blocks);
  RUN(asynchronous_copies);
  RUN(maths_library);
  void *arguments[] = {&d_out};
  cudaLaunchCooperativeKernel((void *)grid_sync, kBlocks, kThreads, arguments);
  report("grid_sync");
  formats<<<1, 1>>>(d_out);
  report("formats");
  cudaFree(d_out);
}
