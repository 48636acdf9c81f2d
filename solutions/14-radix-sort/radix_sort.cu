// Lab 14, solved. A key's place is the number of keys that must come before it: those with a
// smaller digit, those with its digit in earlier tiles, and those with its digit earlier in its own
// tile. A histogram of each tile and a scan give the first two, and one warp walking the tile the
// third.
#include "radix_sort.h"

enum { WARP = 32, THREADS = 256, TILE = 2048 };

__device__ unsigned digit_of(unsigned key, int shift) { return (key >> shift) % DIGITS; }

// `counts` has a row for each digit and a column for each tile.
__global__ void count_digits(const unsigned *keys, size_t n, int shift, unsigned *counts) {
  __shared__ unsigned own[DIGITS];
  for (unsigned digit = threadIdx.x; digit < DIGITS; digit += THREADS) own[digit] = 0;
  __syncthreads();
  size_t start = (size_t)blockIdx.x * TILE;
  for (size_t i = start + threadIdx.x; i < start + TILE && i < n; i += THREADS)
    atomicAdd(&own[digit_of(keys[i], shift)], 1);
  __syncthreads();
  for (unsigned digit = threadIdx.x; digit < DIGITS; digit += THREADS)
    counts[digit * gridDim.x + blockIdx.x] = own[digit];
}

// Each block scans one row in place, a stretch at a time, and notes the row's total.
__global__ void scan_rows(unsigned *table, unsigned length, unsigned *totals) {
  __shared__ unsigned sums[THREADS];
  unsigned *row = table + blockIdx.x * length, carry = 0;
  for (unsigned start = 0; start < length; start += THREADS) {
    unsigned i = start + threadIdx.x, own = i < length ? row[i] : 0, so_far = own, width = 1;
    sums[threadIdx.x] = own;
    for (; width < THREADS && start + width < length; width *= 2) {
      __syncthreads();
      if (threadIdx.x >= width) so_far += sums[threadIdx.x - width];
      __syncthreads();
      sums[threadIdx.x] = so_far;
    }
    __syncthreads();
    if (i < length) row[i] = carry + so_far - own;
    carry += sums[width - 1];
    __syncthreads(); // all have read the stretch's sum before the next stretch replaces it
  }
  if (totals && threadIdx.x == 0) totals[blockIdx.x] = carry;
}

// A bit for each lane with the same digit, which may also be DIGITS.
__device__ unsigned peers_of(unsigned digit) {
#if __CUDA_ARCH__ >= 700
  return __match_any_sync(~0u, digit);
#else // older cards vote on one bit at a time
  unsigned peers = ~0u;
  for (unsigned bit = DIGITS; bit != 0; bit >>= 1) {
    unsigned lanes = __ballot_sync(~0u, digit & bit);
    peers &= digit & bit ? lanes : ~lanes;
  }
  return peers;
#endif
}

// A block is one warp, which takes its tile's keys in order, 32 at a time. That keeps the pass
// stable.
__global__ void place_keys(const unsigned *in, unsigned *out, size_t n, int shift,
                           const unsigned *in_smaller_digits, const unsigned *in_earlier_tiles) {
  __shared__ unsigned next_place[DIGITS];
  unsigned lane = threadIdx.x, lower_lanes = (1u << lane) - 1;
  for (unsigned digit = lane; digit < DIGITS; digit += WARP)
    next_place[digit] = in_smaller_digits[digit] + in_earlier_tiles[digit * gridDim.x + blockIdx.x];

  size_t tile_start = (size_t)blockIdx.x * TILE;
  for (size_t start = tile_start; start < tile_start + TILE && start < n; start += WARP) {
    bool has_key = start + lane < n;
    unsigned key = has_key ? in[start + lane] : 0, digit = has_key ? digit_of(key, shift) : DIGITS;
    unsigned peers = peers_of(digit);
    unsigned rank = __popc(peers & lower_lanes);
    __syncwarp(); // next_place is up to date
    if (has_key) out[next_place[digit] + rank] = key;
    __syncwarp(); // all have read it before the first of each digit moves it on
    if (has_key && rank == 0) next_place[digit] += __popc(peers);
  }
}

void sort_by_digit(const unsigned *d_in, unsigned *d_out, size_t n, int shift, void *d_workspace) {
  if (n == 0) return;
  unsigned tiles = (unsigned)divide_rounding_up(n, TILE);
  unsigned *d_totals = (unsigned *)d_workspace, *d_counts = d_totals + DIGITS;
  count_digits<<<tiles, THREADS>>>(d_in, n, shift, d_counts);
  scan_rows<<<DIGITS, THREADS>>>(d_counts, tiles, d_totals);
  scan_rows<<<1, THREADS>>>(d_totals, DIGITS, NULL);
  place_keys<<<tiles, WARP>>>(d_in, d_out, n, shift, d_totals, d_counts);
  CUDA_CHECK(cudaGetLastError());
}

// The lowest digit goes first: each pass keeps the order of the ones before it among its ties.
void sort_keys(const unsigned *d_in, unsigned *d_out, size_t n, void *d_workspace) {
  unsigned *d_spare = (unsigned *)((char *)d_workspace + digit_workspace_bytes(n));
  sort_by_digit(d_in, d_spare, n, 0, d_workspace);
  sort_by_digit(d_spare, d_out, n, 8, d_workspace);
  sort_by_digit(d_out, d_spare, n, 16, d_workspace);
  sort_by_digit(d_spare, d_out, n, 24, d_workspace);
}
