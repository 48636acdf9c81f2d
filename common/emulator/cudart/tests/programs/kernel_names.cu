// Kernels that share a name, with kernel_names_too.cu.
__global__ void plain(float *x) { x[threadIdx.x] = 1; }
__global__ void scale(float *x) { x[threadIdx.x] = 2; }
__global__ void scale(float *x, int) { *x = (float)threadIdx.x; }
__global__ void alone(float *x) { x[threadIdx.x] = 3; }
__global__ void alone(double *x) { x[threadIdx.x] = 3; } // never launched
static __global__ void own(float *x) { x[threadIdx.x] = 4; }

namespace left {
struct Key {};
__global__ void shift(float *x) { x[threadIdx.x] = 5; }
} // namespace left

namespace right {
struct Key {};
__global__ void shift(float *x) { x[threadIdx.x] = 6; }
__global__ void unique(float *x) { x[threadIdx.x] = 7; }
} // namespace right

template <class T> __global__ void sort(float *x) { x[threadIdx.x] = 8; }

void launch_others(float *x);

int main() {
  float *x;
  cudaMalloc(&x, 32 * sizeof(float));
  plain<<<1, 1>>>(x);
  scale<<<1, 2>>>(x);
  scale<<<1, 3>>>(x, 0);
  alone<<<1, 4>>>(x);
  own<<<1, 5>>>(x);
  left::shift<<<1, 6>>>(x);
  right::shift<<<1, 7>>>(x);
  right::unique<<<1, 8>>>(x);
  sort<left::Key><<<1, 9>>>(x);
  sort<right::Key><<<1, 10>>>(x);
  launch_others(x);
  cudaFree(x);
}
