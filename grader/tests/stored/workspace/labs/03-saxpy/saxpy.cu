// Lab 03, solved.
#include "saxpy.h"

enum { THREADS = 256, MAX_BLOCKS = 65535 };

// The loop's test is the guard for the last, partly filled block, and its step lets any grid cover
// any n. In each round the threads of a warp take 32 neighbouring elements, so memory is read in
// whole sectors.
__global__ void saxpy(size_t n, float a, const float *x, float *y) {
  size_t stride = (size_t)gridDim.x * blockDim.x;
  for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
    y[i] = a * x[i] + y[i];
}

void saxpy_device(size_t n, float a, const float *d_x, float *d_y) {
  if (n == 0) return; // a grid of no blocks is an error
  size_t blocks = divide_rounding_up(n, THREADS);
  if (blocks > MAX_BLOCKS) blocks = MAX_BLOCKS; // every card can launch so many
  saxpy<<<(unsigned)blocks, THREADS>>>(n, a, d_x, d_y);
  CUDA_CHECK(cudaGetLastError());
}

void saxpy_host(size_t n, float a, const float *x, float *y) {
  size_t bytes = n * sizeof(float);
  float *d_x, *d_y;
  CUDA_CHECK(cudaMalloc(&d_x, bytes));
  CUDA_CHECK(cudaMalloc(&d_y, bytes));
  CUDA_CHECK(cudaMemcpy(d_x, x, bytes, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemcpy(d_y, y, bytes, cudaMemcpyHostToDevice));
  saxpy_device(n, a, d_x, d_y);
  // This copy waits for the kernel, and so also reports an error that the kernel ran into.
  CUDA_CHECK(cudaMemcpy(y, d_y, bytes, cudaMemcpyDeviceToHost));
  CUDA_CHECK(cudaFree(d_x));
  CUDA_CHECK(cudaFree(d_y));
}
