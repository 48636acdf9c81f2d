#include <algorithm>

#include "heat.h"

int main(int argc, char **argv) {
  if (argc != 4) return EXIT_FAILURE;
  int n;
  float *rod = read_rod(argv[1], &n), *d_now, *d_next;
  size_t bytes = n * sizeof(float);
  CUDA_CHECK(cudaMalloc(&d_now, bytes));
  CUDA_CHECK(cudaMalloc(&d_next, bytes));
  CUDA_CHECK(cudaMemcpy(d_now, rod, bytes, cudaMemcpyHostToDevice));
  for (long steps = strtol(argv[3], NULL, 10); steps > 0; steps--) {
    step_rod(d_now, d_next, n);
    std::swap(d_now, d_next);
  }
  CUDA_CHECK(cudaMemcpy(rod, d_now, bytes, cudaMemcpyDeviceToHost));
  write_rod(argv[2], rod, n);
  printf("hottest: %g\n", *std::max_element(rod, rod + n));
  CUDA_CHECK(cudaFree(d_now));
  CUDA_CHECK(cudaFree(d_next));
  free(rod);
}
