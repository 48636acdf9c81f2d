// Lab 11, tuned: a single pass, which reads and writes each element once. A block publishes its
// tile's sum, and then adds the sums of the tiles before it, going back only as far as one that has
// published the sum of everything up to itself (Merrill and Garland's decoupled look-back).
#include "scan.h"

enum { WARP = 32, THREADS = 256, ROWS = 12, RESIDENT_BLOCKS = 3, WARPS = THREADS / WARP };
enum { ROW = WARP * 4, TILE = WARPS * ROWS * ROW };

// Looking too soon only finds tiles that are not ready, and slows their loads.
enum { PAUSE_NANOSECONDS = 600 };

// A sum in the low half, and in the high half what it is the sum of. Being one word, the two are
// always seen together, and no fence is needed. 0 means that nothing is known yet.
typedef unsigned long long Status;
#define OF_TILE (1ull << 32)
#define OF_ALL_SO_FAR (2ull << 32)

// Tiles are numbered in the order in which blocks start, so that a block only ever waits for blocks
// that are running. The board's first word counts them, and the tiles' statuses follow it.
__device__ unsigned take_tile(Status *board) {
  __shared__ unsigned tile;
  if (threadIdx.x == 0) tile = board ? (unsigned)atomicAdd(board, 1) : 0;
  __syncthreads();
  return tile;
}

__device__ unsigned sum_up_to_lane(unsigned own) {
  for (unsigned distance = 1; distance < WARP; distance *= 2) {
    unsigned below = __shfl_up_sync(~0u, own, distance);
    if (threadIdx.x % WARP >= distance) own += below;
  }
  return own;
}

__device__ unsigned from_last_lane(unsigned value) { return __shfl_sync(~0u, value, WARP - 1); }
__device__ unsigned lower_lanes(void) { return (1u << threadIdx.x % WARP) - 1; }

// The first warp calls this, and looks at 32 tiles at a time.
__device__ unsigned look_back(volatile Status *statuses, unsigned tile, unsigned tile_sum) {
  if (threadIdx.x == 0) statuses[tile] = OF_TILE | tile_sum;
  unsigned before = 0, complete_lanes = 0;
  for (int other = (int)tile - 1 - (int)threadIdx.x; !complete_lanes; other -= WARP) {
    Status status;
    do {
#if __CUDA_ARCH__ >= 700
      __nanosleep(PAUSE_NANOSECONDS);
#endif
      status = other >= 0 ? statuses[other] : OF_ALL_SO_FAR;
    } while (__any_sync(~0u, status == 0));
    complete_lanes = __ballot_sync(~0u, status >= OF_ALL_SO_FAR);
    if (!(complete_lanes & lower_lanes())) before += (unsigned)status;
  }
  before = from_last_lane(sum_up_to_lane(before));
  if (threadIdx.x == 0) statuses[tile] = OF_ALL_SO_FAR | (before + tile_sum);
  return before;
}

// The sum of everything before this warp's part of the tile. A lone tile needs no board.
__device__ unsigned sum_before_warp(Status *board, unsigned tile, unsigned warp_sum) {
  __shared__ unsigned sums[WARPS];
  if (threadIdx.x % WARP == 0) sums[threadIdx.x / WARP] = warp_sum;
  __syncthreads();
  if (threadIdx.x < WARP) {
    unsigned own = threadIdx.x < WARPS ? sums[threadIdx.x] : 0, so_far = sum_up_to_lane(own);
    unsigned before_tile = board ? look_back(board + 1, tile, from_last_lane(so_far)) : 0;
    if (threadIdx.x < WARPS) sums[threadIdx.x] = before_tile + so_far - own;
  }
  __syncthreads();
  return sums[threadIdx.x / WARP];
}

__device__ uint4 load_at_edge(const unsigned *in, unsigned i, unsigned n) {
  return make_uint4(i < n ? in[i] : 0, i + 1 < n ? in[i + 1] : 0, i + 2 < n ? in[i + 2] : 0,
                    i + 3 < n ? in[i + 3] : 0);
}

__device__ void store_at_edge(unsigned *out, unsigned i, unsigned n, uint4 quad) {
  if (i < n) out[i] = quad.x;
  if (i + 1 < n) out[i + 1] = quad.y;
  if (i + 2 < n) out[i + 2] = quad.z;
  if (i + 3 < n) out[i + 3] = quad.w;
}

// A warp has ROWS rows of 128 elements, and each thread four neighbours in every row.
template <bool IS_WHOLE>
__device__ void scan_tile(const unsigned *__restrict__ in, unsigned *__restrict__ out, unsigned n,
                          Status *board, unsigned tile) {
  unsigned first = tile * TILE + threadIdx.x / WARP * ROWS * ROW + threadIdx.x % WARP * 4;
  uint4 quads[ROWS];
#pragma unroll
  for (unsigned row = 0; row < ROWS; row++)
    quads[row] = IS_WHOLE ? ((const uint4 *)(in + first))[row * WARP]
                          : load_at_edge(in, first + row * ROW, n);
  unsigned warp_sum = 0;
#pragma unroll
  for (unsigned row = 0; row < ROWS; row++) {
    uint4 quad = quads[row];
    unsigned own = quad.x + quad.y + quad.z + quad.w, so_far = sum_up_to_lane(own);
    unsigned before = warp_sum + so_far - own;
    quads[row] =
        make_uint4(before, before + quad.x, before + quad.x + quad.y, before + own - quad.w);
    warp_sum += from_last_lane(so_far);
  }
  unsigned before = sum_before_warp(board, tile, warp_sum);
#pragma unroll
  for (unsigned row = 0; row < ROWS; row++) {
    uint4 quad = quads[row];
    quad = make_uint4(before + quad.x, before + quad.y, before + quad.z, before + quad.w);
    if (IS_WHOLE)
      ((uint4 *)(out + first))[row * WARP] = quad;
    else
      store_at_edge(out, first + row * ROW, n, quad);
  }
}

__global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS)
    scan_tiles(const unsigned *in, unsigned *out, unsigned n, Status *board) {
  unsigned tile = take_tile(board);
  if (tile < n / TILE)
    scan_tile<true>(in, out, n, board, tile);
  else
    scan_tile<false>(in, out, n, board, tile);
}

// The flags never reach memory: a ballot gathers those of a warp into one word.
__global__ void __launch_bounds__(THREADS)
    keep_in_tiles(const float *in, float *out, unsigned n, Status *board) {
  enum { OWN = TILE / THREADS };
  unsigned tile = take_tile(board), kept = 0;
  unsigned first = tile * TILE + threadIdx.x / WARP * OWN * WARP + threadIdx.x % WARP;
  float values[OWN];
#pragma unroll
  for (unsigned k = 0; k < OWN; k++) values[k] = first + k * WARP < n ? in[first + k * WARP] : 0;
#pragma unroll
  for (unsigned k = 0; k < OWN; k++) kept += values[k] > 0;
  unsigned place = sum_before_warp(board, tile, from_last_lane(sum_up_to_lane(kept)));
#pragma unroll
  for (unsigned k = 0; k < OWN; k++) {
    unsigned keepers = __ballot_sync(~0u, values[k] > 0);
    if (values[k] > 0) out[place + __popc(keepers & lower_lanes())] = values[k];
    place += __popc(keepers);
  }
}

static Status *cleared_board(void *d_workspace, size_t tiles) {
  CUDA_CHECK(cudaMemsetAsync(d_workspace, 0, (1 + tiles) * sizeof(Status)));
  return (Status *)d_workspace;
}

void scan_small(const unsigned *d_in, unsigned *d_out, size_t n) {
  scan_tiles<<<1, THREADS>>>(d_in, d_out, (unsigned)n, NULL);
  CUDA_CHECK(cudaGetLastError());
}

void scan_array(const unsigned *d_in, unsigned *d_out, size_t n, void *d_workspace) {
  if (n == 0) return;
  unsigned tiles = (unsigned)divide_rounding_up(n, TILE);
  scan_tiles<<<tiles, THREADS>>>(d_in, d_out, (unsigned)n, cleared_board(d_workspace, tiles));
  CUDA_CHECK(cudaGetLastError());
}

size_t keep_positive(const float *d_in, float *d_out, size_t n, void *d_workspace) {
  if (n == 0) return 0;
  unsigned tiles = (unsigned)divide_rounding_up(n, TILE);
  Status *d_board = cleared_board(d_workspace, tiles), last;
  keep_in_tiles<<<tiles, THREADS>>>(d_in, d_out, (unsigned)n, d_board);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaMemcpy(&last, d_board + tiles, sizeof last, cudaMemcpyDeviceToHost));
  return (unsigned)last;
}
