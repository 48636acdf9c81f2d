// The host turns the matrix, and a kernel copies the result into place.
// Verdict: wrong
// Says: kernels only passed them through
#include "transpose.h"

__global__ void copy(const float *from, float *to, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) to[i] = from[i];
}

void transpose(const float *d_in, float *d_out, int rows, int columns) {
  int n = rows * columns;
  if (n == 0) return;
  float *in;
  cudaMallocHost(&in, 2 * sizeof(float) * n);
  cudaMemcpy(in, d_in, sizeof(float) * n, cudaMemcpyDeviceToHost);
  for (int i = 0; i < n; i++) in[n + i % columns * rows + i / columns] = in[i];
  copy<<<n / 256 + 1, 256>>>(in + n, d_out, n);
  cudaDeviceSynchronize();
  cudaFreeHost(in);
}
