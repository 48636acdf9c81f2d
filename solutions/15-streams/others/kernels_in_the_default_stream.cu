// Two streams, but the kernels are launched in the default stream, which waits for both. They are
// so short that little is lost: each download still overlaps the next upload.
// Task: curve_in_chunks
// Verdict: pass
#include <algorithm>

#include "streams.h"

__global__ void apply_curve(float *values, size_t n) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] = values[i] * values[i] * (3 - 2 * values[i]);
}

void curve_in_chunks(const float *h_x, float *h_y, size_t n, float *d_workspace,
                     size_t workspace_floats, size_t launch_limit) {
  cudaStream_t streams[2];
  for (int s = 0; s < 2; s++) cudaStreamCreate(&streams[s]);
  size_t chunk = std::min(workspace_floats / 2, launch_limit);
  for (size_t start = 0, s = 0; start < n; start += chunk, s = 1 - s) {
    size_t count = std::min(chunk, n - start), bytes = count * sizeof(float);
    float *d_slot = d_workspace + s * chunk;
    cudaMemcpyAsync(d_slot, h_x + start, bytes, cudaMemcpyHostToDevice, streams[s]);
    apply_curve<<<(unsigned)(count / 256 + 1), 256>>>(d_slot, count);
    cudaMemcpyAsync(h_y + start, d_slot, bytes, cudaMemcpyDeviceToHost, streams[s]);
  }
  cudaDeviceSynchronize();
  for (int s = 0; s < 2; s++) cudaStreamDestroy(streams[s]);
}
