// Times three kernels beside the same work as a plain serial host loop, and prints each ratio.
// On the emulator the ratio is its slowdown. Exits 1 if a result differs.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <vector>

constexpr int kTile = 16, kSide = 512, kLength = 1 << 22;

__global__ void saxpy(const float *x, const float *y, float *z) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  z[i] = 2 * x[i] + y[i];
}

__global__ void trig(float *z) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float v = i + 1;
  z[i] = sinf(v) + cosf(v) - tanf(v);
}

__global__ void matmul(const float *a, const float *b, float *c) {
  __shared__ float as[kTile][kTile], bs[kTile][kTile];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * kTile + ty, col = blockIdx.x * kTile + tx;
  float sum = 0;
  for (int t = 0; t < kSide; t += kTile) {
    as[ty][tx] = a[row * kSide + t + tx];
    bs[ty][tx] = b[(t + ty) * kSide + col];
    __syncthreads();
    for (int k = 0; k < kTile; k++) sum += as[ty][k] * bs[k][tx];
    __syncthreads();
  }
  c[row * kSide + col] = sum;
}

template <class Work> double best_seconds(Work work) {
  double best = INFINITY;
  for (int run = 0; run < 3; run++) {
    auto start = std::chrono::steady_clock::now();
    work();
    best =
        fmin(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

// The yardstick must not be slowed by the checks of host code.
#define SERIAL                                                                                     \
  __attribute__((noinline, no_sanitize("address", "undefined"),                                    \
                 optimize("O2", "no-tree-vectorize")))

SERIAL void host_saxpy(const float *x, const float *y, float *z) {
  for (int i = 0; i < kLength; i++) z[i] = 2 * x[i] + y[i];
}

SERIAL void host_trig(float *z) {
  for (int i = 0; i < kLength; i++) z[i] = sinf(i + 1) + cosf(i + 1) - tanf(i + 1);
}

SERIAL void host_matmul(const float *a, const float *b, float *c) {
  for (int row = 0; row < kSide; row++)
    for (int col = 0; col < kSide; col++) {
      float sum = 0;
      for (int k = 0; k < kSide; k++) sum += a[row * kSide + k] * b[k * kSide + col];
      c[row * kSide + col] = sum;
    }
}

int main() {
  std::vector<float> x(kLength), y(kLength), want(kLength), got(kLength);
  for (int i = 0; i < kLength; i++) x[i] = i % 97 / 97.0f, y[i] = i % 89 / 89.0f;
  size_t bytes = kLength * sizeof(float);
  float *dx, *dy, *dz;
  cudaMalloc(&dx, bytes), cudaMalloc(&dy, bytes), cudaMalloc(&dz, bytes);
  cudaMemcpy(dx, x.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(dy, y.data(), bytes, cudaMemcpyHostToDevice);

  bool right = true;
  auto compare = [&](const char *name, int count, auto host, auto device) {
    double host_s = best_seconds(host);
    double device_s = best_seconds([&] { device(), cudaDeviceSynchronize(); });
    cudaMemcpy(got.data(), dz, count * sizeof(float), cudaMemcpyDeviceToHost);
    for (int i = 0; i < count; i++)
      right &= fabsf(got[i] - want[i]) <= 1e-4f * (1 + fabsf(want[i]));
    printf("%s host %.4f s device %.4f s ratio %.2f\n", name, host_s, device_s, device_s / host_s);
  };
  dim3 grid(kSide / kTile, kSide / kTile), block(kTile, kTile);
  compare(
      "saxpy", kLength, [&] { host_saxpy(x.data(), y.data(), want.data()); },
      [&] { saxpy<<<kLength / 256, 256>>>(dx, dy, dz); });
  compare(
      "trig", kLength, [&] { host_trig(want.data()); }, [&] { trig<<<kLength / 256, 256>>>(dz); });
  compare(
      "matmul", kSide * kSide, [&] { host_matmul(x.data(), y.data(), want.data()); },
      [&] { matmul<<<grid, block>>>(dx, dy, dz); });
  cudaFree(dx), cudaFree(dy), cudaFree(dz);
  return !right || cudaGetLastError() != cudaSuccess;
}
