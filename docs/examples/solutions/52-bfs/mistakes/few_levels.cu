// It stops after 20 levels, which only a hidden case goes beyond.
// Verdict: wrong
// Says: first with hidden case 2
#include "bfs.h"

// Several threads may store a parent for one vertex, and any of them will do.
__global__ void advance(const int *edges, int n, int degree, int level, int *levels, int *parent,
                        int *has_grown) {
  int v = blockIdx.x * blockDim.x + threadIdx.x;
  if (v >= n || levels[v] != level) return;
  for (int e = v * degree; e < (v + 1) * degree; e++) {
    if (levels[edges[e]] != -1) continue;
    parent[edges[e]] = v;
    atomicExch(has_grown, 1);
  }
}

__global__ void note_level(const int *parent, int n, int level, int *levels) {
  int v = blockIdx.x * blockDim.x + threadIdx.x;
  if (v < n && levels[v] == -1 && parent[v] != -1) levels[v] = level;
}

void bfs(const int *d_edges, int n, int degree, int *d_parent) {
  int *d_levels, *d_has_grown, has_grown = 1, blocks = divide_rounding_up(n, 256);
  CUDA_CHECK(cudaMalloc(&d_levels, n * sizeof(int)));
  CUDA_CHECK(cudaMalloc(&d_has_grown, sizeof(int)));
  CUDA_CHECK(cudaMemset(d_levels, -1, n * sizeof(int)));
  CUDA_CHECK(cudaMemset(d_parent, -1, n * sizeof(int)));
  CUDA_CHECK(cudaMemset(d_parent, 0, sizeof(int)));
  for (int level = 0; has_grown && level < 20; level++) {
    CUDA_CHECK(cudaMemset(d_has_grown, 0, sizeof(int)));
    note_level<<<blocks, 256>>>(d_parent, n, level, d_levels);
    advance<<<blocks, 256>>>(d_edges, n, degree, level, d_levels, d_parent, d_has_grown);
    CUDA_CHECK(cudaMemcpy(&has_grown, d_has_grown, sizeof(int), cudaMemcpyDeviceToHost));
  }
  CUDA_CHECK(cudaFree(d_levels));
  CUDA_CHECK(cudaFree(d_has_grown));
}
