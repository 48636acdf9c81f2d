// Mistakes whose findings need the unoptimized build: one for each name on the command line.
#include <cstdio>
#include <string>

struct Point {
  float x, y;
};
struct Body {
  float mass;
  Point corners[2];
};

__device__ int table[4][5], calls = 7;

template <int Side> __global__ void tile(float *out) {
  __shared__ float tile[Side][Side + 1];
  tile[threadIdx.y][threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.y == 3) out[threadIdx.x] = 2 * tile[3][threadIdx.x + 1];
}

__global__ void rows() { table[threadIdx.x][0] = 1; }
__global__ void member(Body *bodies) { bodies[2].corners[1].y = (float)threadIdx.x; }
__global__ void records(Body *bodies) { bodies[threadIdx.x].mass = 1; }

__global__ void endless(float *out) {
  for (unsigned i = 0; i != 1; i += 2) atomicAdd(out + i % 32, 1);
}

__global__ void window(float *out, int step) {
  float window[4];
  // NOLINTNEXTLINE: the mistake under test
  for (int k = 0; k <= 4; k++) window[k] = (float)(step * k);
  out[threadIdx.x] = window[0] + window[3];
}

__global__ void sound(float *out) {
  float parts[2] = {0.25f, 0.75f};
  atomicAdd(out + 1, parts[0] + parts[1]);
  if (threadIdx.x > 0) return;
  out[0] += 1;
  calls++;
  printf("once\n");
}

int main(int, char **argv) {
  std::string name = argv[1];
  float *out, host[40];
  int count;
  cudaMalloc(&out, 8 * sizeof(Body));
  cudaMemset(out, 0, sizeof host);
  if (name == "tile") tile<16><<<1, dim3(16, 16)>>>(out);
  if (name == "rows") rows<<<1, 5>>>();
  if (name == "member") member<<<1, 2>>>((Body *)out);
  if (name == "records") records<<<1, 9>>>((Body *)out);
  if (name == "endless") endless<<<1, 32>>>(out);
  if (name == "window") window<<<1, 32>>>(out, 2);
  if (name == "sound") sound<<<1, 32>>>(out);
  cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
  cudaMemcpyFromSymbol(&count, calls, sizeof count);
  if (name == "sound") printf("%g %g %d\n", host[0], host[1], count);
  cudaFree(out);
}
