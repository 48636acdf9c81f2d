// Acts out the script in `ramp`, on `zeros` and on shared memory.
#include "case.h"
#include "script.h"

static __device__ int sum_of(int4 v) { return v.x + v.y + v.z + v.w; }
static __device__ int sum_of(long long v) { return v + (v >> 32); }

template <class T> static __device__ int touch(const Act &act, void *memory, T value) {
  T *element = (T *)memory + (threadIdx.x ^ act.flip) * act.stride + act.base;
  if (act.action == ACT_LOAD) return sum_of(*element);
  if (act.action == ACT_STORE) *element = value;
  if (act.action == ACT_ATOMIC) atomicAdd((int *)element, 1);
  return 0;
}

CASE(act_out, SCRIPT_BLOCKS, SCRIPT_THREADS) {
  __shared__ int4 tile[SCRIPT_BYTES / sizeof(int4)];
  for (int i = threadIdx.x; i < SCRIPT_BYTES / sizeof(int4); i += SCRIPT_THREADS) tile[i] = {};
  __syncthreads();
  int sum = 0;
  for (const Act *next = (const Act *)ramp; next->action != ACT_END; next++) {
    Act act = *next;
    if (act.action == ACT_BARRIER) __syncthreads();
    if (act.action == ACT_SYNCWARP) __syncwarp();
    if (!(act.blocks >> blockIdx.x & 1) || threadIdx.x - act.first >= act.count) continue;
    void *memory = act.is_shared ? (void *)tile : zeros;
    int value = global_index() + 1;
    if (act.width == 1) sum += touch<char>(act, memory, value);
    if (act.width == 2) sum += touch<short>(act, memory, value);
    if (act.width == 4) sum += touch<int>(act, memory, value);
    if (act.width == 8) sum += touch<long long>(act, memory, value);
    if (act.width == 16) sum += touch(act, memory, make_int4(value, 0, 0, value));
  }
  fresh[global_index()] = sum;
}
