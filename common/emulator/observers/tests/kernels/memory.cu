// Invalid accesses and uninitialized reads, and sound kernels that look like them.
#include <cstdio>

#include "case.h"

__constant__ int weights[8];
__constant__ int more_weights[8];
__device__ int table[16];

CASE(past_the_end, 17, 256) {
  fresh[global_index()] = 1; // <- out-of-bounds
  // says: thread 0 of block 16 writes fresh[4096], but fresh has 4096 ints
}

CASE(before_the_start, 1, 32) {
  zeros[threadIdx.x] = ramp[(int)threadIdx.x - 1]; // <- out-of-bounds
  // says: reads ramp[-1]
}

CASE(as_far_as_the_next_buffer, 1, 1) {
  zeros[ramp[1] << 24] = 1; // <- out-of-bounds
  // says: zeros[16777216]
}

CASE(atomic_past_the_end, 1, 32) {
  atomicAdd(&zeros[4090 + threadIdx.x], 1); // <- out-of-bounds
  // says: atomically updates zeros[4096]
}

CASE(into_the_next_shared_array, 1, 33) {
  __shared__ int left[32], right[32];
  right[threadIdx.x % 32] = 1; // <- warning race
  left[threadIdx.x] = 2;       // <- out-of-bounds
  // says: left[32], but left has 32 elements of 4 bytes
  __syncthreads();
  zeros[threadIdx.x] = left[threadIdx.x % 32] + right[threadIdx.x % 32];
}

CASE(past_dynamic_shared, 1, 128) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = 1; // <- out-of-bounds
  // says: tile[64], but tile has 64 elements
}

CASE(past_a_local_array, 1, 8) {
  int mine[4] = {}, next[4] = {};
  mine[ramp[threadIdx.x]] = 1; // <- out-of-bounds
  // says: element 4 of a local array
  next[ramp[threadIdx.x] % 4] = 2;
  zeros[threadIdx.x] = mine[ramp[1]] + next[ramp[2]];
}

CASE(past_constant_memory, 1, 9) {
  int weight = weights[threadIdx.x]; // <- out-of-bounds
  // says: weights[8]
  zeros[threadIdx.x] = weight + more_weights[0];
}

CASE(past_a_device_variable, 1, 17) {
  table[threadIdx.x] = 1; // <- out-of-bounds
  // says: table[16]
}

static __device__ __attribute__((noinline)) void put(int *array, int i) {
  array[i] = 1; // <- out-of-bounds
  // says: tile[32]
}

CASE(through_a_generic_pointer, 1, 33) {
  __shared__ int tile[32];
  put(tile, threadIdx.x);
  put(zeros, threadIdx.x);
}

CASE(null_pointer, 1, 32) {
  int *nothing = *(int **)zeros;
  nothing[threadIdx.x] = 1; // <- out-of-bounds
  // says: null pointer
}

CASE(after_free, 1, 32) {
  zeros[threadIdx.x] = freed[threadIdx.x]; // <- use-after-free
  // says: reads freed[0], but that memory has been freed
}

CASE(host_memory, 1, 32) {
  host[threadIdx.x] = 1; // <- host-pointer
  // says: writes through a pointer to host memory
}

CASE(misaligned_global, 1, 32) {
  ((double *)(zeros + 1))[threadIdx.x] = 1; // <- misaligned
  // says: 8 bytes at byte 4 of zeros
}

CASE(misaligned_shared, 1, 1) {
  extern __shared__ int words[];
  *(int *)((char *)words + ramp[2]) = 1; // <- misaligned
  // says: multiple of 4
}

CASE(last_element, 16, 256) { fresh[global_index()] = ramp[4095 - global_index()]; }

CASE(adds_to_uninit, 1, 32) {
  fresh[threadIdx.x] += 1; // <- uninitialized
  // says: reads fresh[0], which has not been given a value
}

CASE(atomic_on_uninit, 4, 32) {
  atomicAdd(fresh, 1); // <- uninitialized
}

CASE(bins_not_cleared, 1, 64) {
  __shared__ int bins[16];
  atomicAdd(&bins[threadIdx.x % 16], 1); // <- uninitialized
  // says: bins[0]
}

CASE(branch_on_uninit, 1, 32) {
  int value = fresh[threadIdx.x]; // <- uninitialized
  if (value > 3) atomicAdd(zeros, 1);
}

CASE(index_from_uninit, 1, 32) {
  int index = fresh[threadIdx.x]; // <- uninitialized
  zeros[threadIdx.x] = ramp[index & 255];
}

CASE(prints_uninit, 1, 1) {
  printf("%d\n", fresh[3]); // <- uninitialized
  // says: fresh[3]
}

CASE(copies_a_blank_buffer, 1, 32) {
  zeros[threadIdx.x] = fresh[threadIdx.x]; // <- uninitialized
}

CASE(copies_half_a_tile, 1, 64) {
  __shared__ int tile[64];
  if (threadIdx.x < 32) tile[threadIdx.x] = 1;
  __syncthreads();
  zeros[threadIdx.x] = tile[threadIdx.x]; // <- uninitialized
  // says: tile[32]
}

CASE(sum_over_an_unwritten_tail, 1, 64) {
  __shared__ int partial[64];
  int t = threadIdx.x;
  if (t < 63) partial[t] = ramp[t];
  __syncthreads();
  for (int step = 32; step > 0; step /= 2) {
    if (t < step) partial[t] += partial[t + step]; // <- uninitialized
    // says: partial[63]
    __syncthreads();
  }
  if (t == 0) *zeros = partial[0];
}

CASE(shuffles_uninit_into_a_sum, 1, 128) {
  __shared__ int sums[32];
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = 1;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  int sum = sums[threadIdx.x]; // <- uninitialized
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(kWarp, sum, step);
  if (threadIdx.x == 0) *zeros = sum;
}

CASE(shared_memory_of_an_earlier_block, 2, 32) {
  __shared__ int tile[32];
  if (blockIdx.x == 0) tile[threadIdx.x] = 1;
  __syncthreads();
  zeros[global_index()] = tile[31 - threadIdx.x] + 1; // <- uninitialized
  // says: of block 1
}

CASE(uninit_survives_a_copy, 1, 32) {
  if (threadIdx.x < 16) fresh[threadIdx.x] = 1;
  __syncthreads();
  ramp[threadIdx.x] = fresh[threadIdx.x];
  __syncthreads();
  zeros[threadIdx.x] = 2 * ramp[31 - threadIdx.x]; // <- uninitialized
  // says: ramp[31]
}

CASE(copies_a_half_filled_buffer, 1, 64) {
  if (threadIdx.x < 16) fresh[threadIdx.x] = 1;
  __syncthreads();
  ramp[threadIdx.x] = fresh[threadIdx.x];
}

template <class Record> static __device__ void pass_records(int *fresh, int *ramp, int *zeros) {
  __shared__ Record staged[32];
  Record *records = (Record *)fresh, *copies = (Record *)ramp;
  records[threadIdx.x].tag = 1;
  records[threadIdx.x].value = 2;
  staged[threadIdx.x].tag = 3;
  staged[threadIdx.x].value = 4;
  __syncthreads();
  copies[threadIdx.x] = records[31 - threadIdx.x];
  copies[32 + threadIdx.x] = staged[31 - threadIdx.x];
  __syncthreads();
  Record a = copies[31 - threadIdx.x], b = copies[63 - threadIdx.x];
  zeros[threadIdx.x] = a.tag + a.value + b.tag + b.value;
}

struct Padded {
  char tag;
  double value;
};
struct alignas(16) Aligned {
  short tag;
  int value;
};
struct Sparse {
  int tag, unused[2], value;
};

CASE(copies_padding, 1, 32) { pass_records<Padded>(fresh, ramp, zeros); }
CASE(copies_alignment, 1, 32) { pass_records<Aligned>(fresh, ramp, zeros); }
CASE(copies_unused_members, 1, 32) { pass_records<Sparse>(fresh, ramp, zeros); }

CASE(uses_part_of_a_vector, 1, 32) {
  fresh[4 * threadIdx.x] = fresh[4 * threadIdx.x + 2] = 1;
  __syncthreads();
  int4 four = ((int4 *)fresh)[31 - threadIdx.x];
  zeros[threadIdx.x] = four.x + four.z;
}

CASE(edge_threads_sum_uninit_and_drop_it, 1, 64) {
  __shared__ int rows[8][8];
  int row = threadIdx.x / 8, sum = 0;
  if (row < 5) rows[row][threadIdx.x % 8] = 1;
  __syncthreads();
  for (int k = 0; k < 8; k++) sum += rows[row][k];
  __syncthreads();
  if (row < 5) zeros[threadIdx.x] = sum;
}

CASE(scans_a_partial_tile, 1, 64) {
  __shared__ int sums[64];
  int t = threadIdx.x;
  if (t < 50) sums[t] = 1;
  for (int step = 1; step < 64; step *= 2) {
    __syncthreads();
    int before = t >= step ? sums[t - step] : 0;
    __syncthreads();
    sums[t] += before;
  }
  if (t < 50) zeros[t] = sums[t];
}

CASE(selects_around_uninit, 1, 32) {
  __shared__ int tile[32];
  if (threadIdx.x < 4) tile[threadIdx.x] = 1;
  __syncthreads();
  int value = ((volatile int *)tile)[threadIdx.x];
  zeros[threadIdx.x] = (ramp[threadIdx.x] < 4 ? value : 0) + 1;
}

CASE(exchange_initialises, 1, 32) {
  atomicExch(&fresh[threadIdx.x], 1);
  atomicAdd(&fresh[threadIdx.x], 1);
}

CASE(reduces_uninit, 1, 32) {
  if (threadIdx.x < 31) fresh[threadIdx.x] = 1;
  int value = *(volatile int *)&fresh[threadIdx.x]; // <- uninitialized
  // says: fresh[31]
  int sum = warp_sum(value);
  if (threadIdx.x == 0) *zeros = sum;
}

CASE(uninit_in_a_local_array, 1, 32) {
  int mine[8];
  for (int i = 0; i < 8; i++) mine[i] = fresh[8 * threadIdx.x + i]; // <- uninitialized
  zeros[threadIdx.x] = mine[ramp[threadIdx.x] % 8] + 1;
}

CASE(uninit_in_a_local_array_is_overwritten, 1, 32) {
  int mine[8];
  for (int i = 0; i < 8; i++) mine[i] = fresh[8 * threadIdx.x + i];
  mine[ramp[threadIdx.x] % 8] = 1;
  zeros[threadIdx.x] = mine[threadIdx.x % 8] + 1;
}

CASE(uninit_into_the_maths_library, 1, 32) {
  ((float *)zeros)[threadIdx.x] = sinf(((float *)fresh)[threadIdx.x]); // <- uninitialized
}

static __device__ __attribute__((noinline)) int twice(int value) { return 2 * value; }

CASE(uninit_into_a_call, 1, 32) {
  zeros[threadIdx.x] = twice(fresh[threadIdx.x]); // <- uninitialized
}

CASE(uninit_added_to_a_sum, 1, 32) {
  atomicAdd(zeros, fresh[threadIdx.x]); // <- uninitialized
}
