// Lab 07, solved. A comment above each kernel says what was wrong, and why the repair is enough.
#include "debugging.h"

enum { THREADS = 256 };

// The last element is x[n - 1]. The guard was right: it bounds i, and says nothing about n - i.
__global__ void reverse_kernel(const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[n - 1 - i];
}

// An output starts uninitialized, so it is assigned and never added to. With no rows, the sum is 0.
__global__ void sum_columns_kernel(const float *matrix, float *sums, int rows, int columns) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= columns) return;
  float sum = 0;
  for (int row = 0; row < rows; row++) sum += matrix[row * columns + column];
  sums[column] = sum;
}

// Memory that is reused needs two barriers in each round.
__global__ void step_rings_kernel(unsigned *cells, int steps) {
  __shared__ unsigned ring[RING];
  unsigned t = threadIdx.x;
  ring[t] = cells[blockIdx.x * RING + t];
  for (int step = 0; step < steps; step++) {
    __syncthreads(); // all have written, so now all may read
    unsigned sum = ring[(t + RING - 1) % RING] + ring[(t + 1) % RING];
    __syncthreads(); // all have read, so now all may write
    ring[t] = sum;
  }
  cells[blockIdx.x * RING + t] = ring[t];
}

// Only some threads work at each level, but all must meet at its barrier. The last level's barrier
// also makes least[0] safe to read, so the race has gone with its cause.
__global__ void subtract_least_kernel(const float *x, float *y) {
  __shared__ float least[GROUP];
  unsigned t = threadIdx.x, i = blockIdx.x * GROUP + t;
  least[t] = x[i];
  __syncthreads();
  for (unsigned half = GROUP / 2; half > 0; half /= 2) {
    if (t < half) least[t] = fminf(least[t], least[t + half]);
    __syncthreads();
  }
  y[i] = x[i] - least[0];
}

// A float2 must start at a multiple of 8 bytes, and x[i] does not when i is odd. Two plain loads
// cost little: the second finds its data in the cache.
__global__ void add_pairs_kernel(const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] + x[i + 1];
}

void reverse(const float *d_x, float *d_y, int n) {
  if (n == 0) return;
  reverse_kernel<<<divide_rounding_up(n, THREADS), THREADS>>>(d_x, d_y, n);
  CUDA_CHECK(cudaGetLastError());
}

void sum_columns(const float *d_matrix, float *d_sums, int rows, int columns) {
  if (columns == 0) return;
  unsigned blocks = divide_rounding_up(columns, THREADS);
  sum_columns_kernel<<<blocks, THREADS>>>(d_matrix, d_sums, rows, columns);
  CUDA_CHECK(cudaGetLastError());
}

void step_rings(unsigned *d_cells, int rings, int steps) {
  if (rings == 0) return;
  step_rings_kernel<<<rings, RING>>>(d_cells, steps);
  CUDA_CHECK(cudaGetLastError());
}

void subtract_least(const float *d_x, float *d_y, int groups) {
  if (groups == 0) return;
  subtract_least_kernel<<<groups, GROUP>>>(d_x, d_y);
  CUDA_CHECK(cudaGetLastError());
}

void add_pairs(const float *d_x, float *d_y, int n) {
  if (n == 0) return;
  add_pairs_kernel<<<divide_rounding_up(n, THREADS), THREADS>>>(d_x, d_y, n);
  CUDA_CHECK(cudaGetLastError());
}
