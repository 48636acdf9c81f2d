// The programs that CUDA textbooks have in common, in their usual style. Each checks itself.
#include <cassert>
#include <cmath>
#include <cuda.h>
#include <device_launch_parameters.h>
#include <vector>

#include "expect.h"

constexpr int TILE = 16, RADIUS = 2, BINS = 256;

template <class T> struct OnDevice {
  explicit OnDevice(const std::vector<T> &host) : count(host.size()) {
    OK(cudaMalloc((void **)&data, count * sizeof(T)));
    OK(cudaMemcpy(data, host.data(), count * sizeof(T), cudaMemcpyHostToDevice));
  }
  ~OnDevice() { OK(cudaFree(data)); }
  std::vector<T> back() const {
    std::vector<T> host(count);
    OK(cudaMemcpy(host.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost));
    return host;
  }
  T *data;
  size_t count;
};

template <class T> static std::vector<T> pattern(int count, int period) {
  std::vector<T> values(count);
  for (int i = 0; i < count; i++) values[i] = T(i * 31 % period);
  return values;
}

__global__ void tiled_matmul(const float *a, const float *b, float *c, int n) {
  __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
  float sum = 0;
  for (int base = 0; base < n; base += TILE) {
    a_tile[y][x] = row < n && base + x < n ? a[row * n + base + x] : 0;
    b_tile[y][x] = column < n && base + y < n ? b[(base + y) * n + column] : 0;
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

static void matmul() {
  const int n = 37, tiles = (n + TILE - 1) / TILE;
  std::vector<float> a = pattern<float>(n * n, 7), b = pattern<float>(n * n, 5), expected(n * n);
  OnDevice<float> d_a(a), d_b(b), d_c(expected);
  tiled_matmul<<<dim3(tiles, tiles), dim3(TILE, TILE)>>>(d_a.data, d_b.data, d_c.data, n);
  for (int i = 0; i < n * n; i++)
    for (int k = 0; k < n; k++) expected[i] += a[i / n * n + k] * b[k * n + i % n];
  EXPECT(d_c.back() == expected);
}

__constant__ float mask[2 * RADIUS + 1];

__global__ void convolve(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int k = -RADIUS; k <= RADIUS; k++)
    if (i + k >= 0 && i + k < n) sum += mask[k + RADIUS] * in[i + k];
  out[i] = sum;
}

static void convolution() {
  const float weights[] = {1, 2, 3, 2, 1};
  OnDevice<float> in(std::vector<float>(300, 1)), out(std::vector<float>(300));
  OK(cudaMemcpyToSymbol(mask, weights, sizeof weights));
  convolve<<<2, 256>>>(in.data, out.data, 300);
  std::vector<float> result = out.back();
  EXPECT(result[0] == 6 && result[150] == 9 && result[298] == 8);
}

__global__ void count_bytes(const unsigned char *bytes, int n, unsigned *bins) {
  __shared__ unsigned own[BINS];
  assert(blockDim.x == BINS);
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * BINS + threadIdx.x; i < n; i += gridDim.x * BINS)
    atomicAdd(&own[bytes[i]], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

// One stream for each host thread, all adding to the same bins.
static void histogram() {
  const int parts = 4, length = 2500;
  std::vector<unsigned char> bytes = pattern<unsigned char>(parts * length, 201);
  std::vector<unsigned> expected(BINS);
  OnDevice<unsigned char> d_bytes(bytes);
  OnDevice<unsigned> bins(expected);
#pragma omp parallel for num_threads(parts)
  for (int part = 0; part < parts; part++) {
    cudaStream_t stream;
    OK(cudaStreamCreate(&stream));
    count_bytes<<<3, BINS, 0, stream>>>(d_bytes.data + part * length, length, bins.data);
    OK(cudaStreamDestroy(stream));
  }
  for (unsigned char byte : bytes) expected[byte]++;
  EXPECT(bins.back() == expected);
}

struct Complex {
  float real, imaginary;
  __host__ __device__ Complex squared_plus(Complex c) const {
    return {real * real - imaginary * imaginary + c.real, 2 * real * imaginary + c.imaginary};
  }
};

template <class Shader> __global__ void paint(uchar4 *pixels, Shader shader) {
  pixels[blockIdx.x] = shader(blockIdx.x);
}

struct Mandelbrot {
  __device__ uchar4 operator()(int x) const {
    Complex z = {0, 0};
    unsigned char steps = 0;
    for (; steps < 100 && hypotf(z.real, z.imaginary) <= 2; steps++)
      z = z.squared_plus({x - 1.0f, 0});
    return make_uchar4(steps, 0, 0, 255);
  }
};

static void fractal() {
  OnDevice<uchar4> pixels(std::vector<uchar4>(3));
  paint<<<3, 1>>>(pixels.data, Mandelbrot());
  std::vector<uchar4> row = pixels.back();
  EXPECT(row[0].x == 100 && row[1].x == 100 && row[2].x == 3 && row[2].w == 255);
}

struct Node {
  int value;
  Node *next;
};

__global__ void double_list(Node *node) {
  for (; node; node = node->next) node->value *= 2;
}

static void managed_list() {
  Node *head = nullptr;
  for (int value = 1; value <= 5; value++) {
    Node *node;
    OK(cudaMallocManaged(&node, sizeof *node));
    *node = {value, head};
    head = node;
  }
  double_list<<<1, 1>>>(head);
  OK(cudaDeviceSynchronize());
  for (int value = 10; head; value -= 2) {
    Node *next = head->next;
    EXPECT(head->value == value);
    OK(cudaFree(head));
    head = next;
  }
}

// Made before main and destroyed after it.
static OnDevice<int> global_array(std::vector<int>(8, 3));

int main() {
  matmul();
  convolution();
  histogram();
  fractal();
  managed_list();
  EXPECT(global_array.back()[7] == 3);
  puts("all right");
}
