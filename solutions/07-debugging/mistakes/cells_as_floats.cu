// The ring is kept in floats, which round above 2^24.
// Task: step_rings
// Verdict: wrong
// Says: cells up to 4294967295
#include "debugging.h"

__global__ void step_rings_kernel(unsigned *cells, int steps) {
  __shared__ float ring[RING];
  unsigned t = threadIdx.x;
  ring[t] = (float)cells[blockIdx.x * RING + t];
  for (int step = 0; step < steps; step++) {
    __syncthreads();
    float sum = ring[(t + RING - 1) % RING] + ring[(t + 1) % RING];
    __syncthreads();
    ring[t] = sum;
  }
  cells[blockIdx.x * RING + t] = (unsigned)ring[t];
}

void step_rings(unsigned *d_cells, int rings, int steps) {
  if (rings > 0) step_rings_kernel<<<rings, RING>>>(d_cells, steps);
}
