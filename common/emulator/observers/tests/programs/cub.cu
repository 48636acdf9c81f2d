// CUB's reduce, scan and sort, at sizes that leave partial tiles. Exits 1 if a result is wrong.
#include <algorithm>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <numeric>
#include <vector>

// CUB is called twice: to size its scratch space, and then to work.
template <class Call> std::vector<int> run(Call call, const int *out, int count) {
  size_t bytes = 0;
  void *scratch = nullptr;
  call(scratch, bytes);
  cudaMalloc(&scratch, bytes);
  call(scratch, bytes);
  std::vector<int> result(count);
  cudaMemcpy(result.data(), out, count * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(scratch);
  return result;
}

static bool is_right(int n) {
  std::vector<int> keys(n), want(n);
  for (int i = 0; i < n; i++) keys[i] = i * 7919 % 10007 - 5000;
  int *in, *out;
  cudaMalloc(&in, n * sizeof(int));
  cudaMalloc(&out, n * sizeof(int));
  cudaMemcpy(in, keys.data(), n * sizeof(int), cudaMemcpyHostToDevice);

  auto sum = [&](void *at, size_t &bytes) { cub::DeviceReduce::Sum(at, bytes, in, out, n); };
  auto scan = [&](void *at, size_t &bytes) {
    cub::DeviceScan::InclusiveSum(at, bytes, in, out, n);
  };
  auto sort = [&](void *at, size_t &bytes) {
    cub::DeviceRadixSort::SortKeys(at, bytes, in, out, n);
  };
  std::partial_sum(keys.begin(), keys.end(), want.begin());
  std::sort(keys.begin(), keys.end());
  bool right =
      run(sum, out, 1)[0] == want.back() && run(scan, out, n) == want && run(sort, out, n) == keys;
  cudaFree(in);
  cudaFree(out);
  return right;
}

int main() { return !(is_right(1) && is_right(1000) && is_right(100003)); }
