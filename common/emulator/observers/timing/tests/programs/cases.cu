// Kernels whose limit is known by construction, and launches that are hard to sample. The argument
// names a group. Memory that nothing has written reads as zeros here.
#include <stdio.h>
#include <string.h>

enum { THREADS = 256, WAVES_OF_BLOCKS = 8192, LARGE = 1 << 26 };

__device__ int thread_id(void) { return blockIdx.x * blockDim.x + threadIdx.x; }

// Named after the limits that they should have.
__global__ void launch(void) {}
__global__ void block_rate(void) {}

__device__ void copy(const float *in, float *out, int n) {
  for (int i = thread_id(); i < n; i += gridDim.x * blockDim.x) out[i] = in[i];
}

__global__ void grid(const float *in, float *out, int n) { copy(in, out, n); }
__global__ void occupancy(const float *in, float *out, int n) { copy(in, out, n); }
__global__ void dram(const float4 *in, float4 *out) { out[thread_id()] = in[thread_id()]; }
__global__ void uncoalesced(float *out) { out[thread_id() * 32] = 1; }
__global__ void atomics(float *sum) { atomicAdd(sum, 1.0f); }

__global__ void bank_conflicts(float *out, int stride) {
  __shared__ volatile float table[32 * 32];
  for (int i = 0; i < 32; i++) table[threadIdx.x % 32 * stride + i] = 1;
  if (table[0] == 2) *out = 0;
}

template <class T> __device__ T iterate(T x, int rounds) {
  for (int i = 0; i < rounds; i++) x = x * x + T(0.25);
  return x;
}

__global__ void fp32(float *out, int rounds) { out[thread_id()] = iterate<float>(out[0], rounds); }
__global__ void fp64(double *out, int rounds) { out[thread_id()] = iterate(out[0], rounds); }

__global__ void divergence(float *out, int rounds) {
  out[thread_id()] = iterate<float>(out[0], threadIdx.x % 32 ? 0 : rounds);
}

__global__ void special_functions(float *out) {
  float x = out[0];
  for (int i = 0; i < 64; i++) x = __sinf(x);
  out[thread_id()] = x;
}

__global__ void __launch_bounds__(THREADS, 8) spills(volatile float *data, int rounds) {
  float sums[48] = {};
  for (int round = 0; round < rounds; round++) {
    float x = data[round];
#pragma unroll
    for (int i = 0; i < 48; i++) sums[i] = sums[i] * x + i;
  }
#pragma unroll
  for (int i = 0; i < 48; i++)
    if (sums[i] == -1) data[i] = 0;
}

__global__ void imbalance(float *out, int rounds) {
  out[thread_id()] = iterate<float>(out[0], thread_id() == 777 * THREADS ? rounds : 4);
}

// Each block waits for the one before it.
__global__ void relay(volatile int *flags, int rounds) {
  float x = iterate<float>(threadIdx.x, rounds);
  if (threadIdx.x) return;
  while (blockIdx.x > 0 && !flags[blockIdx.x - 1]) continue;
  flags[blockIdx.x] = x != -1;
}

__global__ void make_indices(unsigned *indices) {
  indices[thread_id()] = thread_id() * 2654435761u >> 8;
}

__global__ void gather(const unsigned *indices, const float *in, float *out) {
  out[thread_id()] = in[indices[thread_id()]];
}

static void limits(float *in, float *out) {
  launch<<<1, 32>>>();
  block_rate<<<16 * WAVES_OF_BLOCKS, 32>>>();
  grid<<<2, THREADS>>>(in, out, 1 << 18);
  occupancy<<<WAVES_OF_BLOCKS, 64, 48 << 10>>>(in, out, 1 << 21);
  dram<<<LARGE / 4 / THREADS, THREADS>>>((float4 *)in, (float4 *)out);
  imbalance<<<2048, THREADS>>>(out, 200000);
  uncoalesced<<<WAVES_OF_BLOCKS / 8, THREADS>>>(out);
  atomics<<<64, THREADS>>>(out);
  bank_conflicts<<<2048, THREADS>>>(out, 32);
  fp32<<<WAVES_OF_BLOCKS, THREADS>>>(out, 1000);
  fp64<<<WAVES_OF_BLOCKS, THREADS>>>((double *)out, 1000);
  divergence<<<WAVES_OF_BLOCKS, THREADS>>>(out, 1000);
  special_functions<<<16 * WAVES_OF_BLOCKS, THREADS>>>(out);
  spills<<<WAVES_OF_BLOCKS, THREADS>>>(in, 100);
}

// Prints what the event clock says of a cold, a warm and an unrolled launch.
static void events(float *in, float *out) {
  cudaEvent_t marks[4];
  cudaMemset(in, 0, 4 << 18);
  cudaMemset(out + (1 << 20), 0, 48 << 20);
  for (int i = 0; i < 4; i++) {
    cudaEventCreate(&marks[i]);
    cudaEventRecord(marks[i]);
    if (i < 2) grid<<<16, THREADS>>>(in, out, 1 << 18);
    if (i == 2) fp32<<<1, 1>>>(in, 10003);
  }
  cudaDeviceSynchronize();
  for (int i = 0; i < 3; i++) {
    float milliseconds;
    cudaEventElapsedTime(&milliseconds, marks[i], marks[i + 1]);
    printf("%.9g ", milliseconds * 1e3);
  }
}

__global__ void architecture(void) {
#ifdef __CUDA_ARCH__
  printf("__CUDA_ARCH__ %d\n", __CUDA_ARCH__);
#endif
}

int main(int argc, char **argv) {
  float *in, *out;
  unsigned *indices;
  cudaMalloc(&in, LARGE * sizeof *in);
  cudaMalloc(&out, LARGE * sizeof *out);
  cudaMalloc(&indices, LARGE * sizeof *indices);
  const char *group = argc > 1 ? argv[1] : "";
  if (!strcmp(group, "limits")) limits(in, out);
  if (!strcmp(group, "events")) events(in, out);
  if (!strcmp(group, "architecture")) architecture<<<1, 1>>>();
  if (!strcmp(group, "long")) fp32<<<4096, THREADS>>>(out, 1000);
  if (!strcmp(group, "endless")) fp32<<<1, 1>>>(out, 1 << 30);
  if (!strcmp(group, "relay")) relay<<<1 << 18, THREADS>>>((int *)out, 100);
  if (!strcmp(group, "chain") || !strcmp(group, "broken chain")) {
    make_indices<<<group[0] == 'c' ? 2048 : LARGE / 8, group[0] == 'c' ? THREADS : 8>>>(indices);
    gather<<<2048, THREADS>>>(indices, in, out);
  }
  cudaFree(indices);
  cudaFree(out);
  return cudaFree(in) != cudaSuccess;
}
