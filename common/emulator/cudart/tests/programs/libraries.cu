// Thrust, CUB and cooperative groups are only PTX and runtime calls, so they must simply work.
#include <algorithm>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/device/device_scan.cuh>
#include <numeric>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <vector>

#include "expect.h"

namespace cg = cooperative_groups;

constexpr int N = 20011, BLOCKS = 6, THREADS = 64;

__global__ void sum_in_two_phases(const int *x, int n, int *partial, int *sum) {
  cg::grid_group grid = cg::this_grid();
  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(cg::this_thread_block());
  int own = 0;
  for (int i = grid.thread_rank(); i < n; i += grid.size()) own += x[i];
  own = cg::reduce(warp, own, cg::plus<int>());
  if (warp.thread_rank() == 0) partial[grid.thread_rank() / 32] = own;
  grid.sync();
  if (grid.thread_rank() != 0) return;
  *sum = 0;
  for (unsigned i = 0; i < grid.size() / 32; i++) *sum += partial[i];
}

static int *raw(thrust::device_vector<int> &vector) { return vector.data().get(); }

static std::vector<int> on_host(const thrust::device_vector<int> &vector) {
  std::vector<int> copy(vector.size());
  thrust::copy(vector.begin(), vector.end(), copy.begin());
  return copy;
}

int main() { // NOLINT(bugprone-exception-escape): an error from Thrust should end the test
  std::vector<int> values(N), expected(N);
  for (int i = 0; i < N; i++) values[i] = i * 7919 % 1009;
  int sum = std::accumulate(values.begin(), values.end(), 0), n = N;
  thrust::device_vector<int> x(values.begin(), values.end()), y(N);
  EXPECT(thrust::reduce(x.begin(), x.end()) == sum);

  size_t bytes = 0;
  OK(cub::DeviceScan::InclusiveSum(nullptr, bytes, raw(x), raw(y), N));
  void *scratch;
  OK(cudaMalloc(&scratch, bytes));
  OK(cub::DeviceScan::InclusiveSum(scratch, bytes, raw(x), raw(y), N));
  OK(cudaFree(scratch));
  std::partial_sum(values.begin(), values.end(), expected.begin());
  EXPECT(on_host(y) == expected);

  int *input = raw(x), *partial = raw(y) + 1, *result = raw(y);
  void *arguments[] = {&input, &n, &partial, &result};
  OK(cudaLaunchCooperativeKernel((void *)sum_in_two_phases, BLOCKS, THREADS, arguments));
  EXPECT(y[0] == sum);

  thrust::sort(x.begin(), x.end());
  std::sort(values.begin(), values.end());
  EXPECT(on_host(x) == values);
  EXPECT(thrust::count_if(x.begin(), x.end(), [] __device__(int value) { return value >= 0; }) ==
         N);

  // Its kernel reads past what it has written to shared memory, which is not the caller's mistake.
  thrust::set_intersection(x.begin(), x.end(), x.begin(), x.end(), y.begin());
  EXPECT(on_host(y) == values);
  puts("all right");
}
