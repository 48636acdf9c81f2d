// Launches one warp for each of many access patterns, and prints them, so that Nsight Compute can
// record what each costs. record.sh joins the two into patterns.csv.
#include <cstdio>

enum Operation { SHARED_LOAD, SHARED_STORE, SHARED_ATOMIC, GLOBAL_LOAD, GLOBAL_STORE };
static const char *const OPERATION_NAMES[] = {"shared_load", "shared_store", "shared_atomic",
                                              "global_load", "global_store"};
constexpr int kElements = 1024, kIndexRules = 16, kFirstRandomRule = 14, kMaskRules = 6, kIdle = -1;

struct Pattern {
  int index[32];
};

template <class T> __global__ void touch(Operation operation, Pattern pattern, T *in, T *out) {
  __shared__ T tile[kElements];
  int i = pattern.index[threadIdx.x];
  if (i == kIdle) return;
  if (operation == SHARED_LOAD) out[threadIdx.x] = tile[i];
  if (operation == SHARED_STORE) tile[i] = in[threadIdx.x];
  if (operation == SHARED_ATOMIC) atomicAdd((int *)&tile[i], i);
  if (operation == GLOBAL_LOAD) out[threadIdx.x] = in[i];
  if (operation == GLOBAL_STORE) out[i] = in[threadIdx.x];
}

static unsigned next_random() {
  static unsigned state = 1;
  state = state * 1664525u + 1013904223u;
  return state >> 8;
}

static int index_of(int rule, int lane) {
  switch (rule) {
  case 0: return 0;
  case 1: return lane;
  case 2: return lane / 2;
  case 3: return lane % 2;
  case 4: return lane % 8;
  case 5: return lane % 16;
  case 6: return lane / 16 * 32;
  case 7: return lane / 4 * 2 + lane % 2;
  case 8: return lane < 16 ? lane / 2 : lane / 4 * 2 + lane % 2;
  case 9: return lane == 31 ? 16 : lane / 2;
  case 10: return lane / 2 * 5 % 24;
  case 11: return lane / 8 * 16 + lane % 2 * 8;
  case 12: return lane * 2;
  case 13: return lane * 32;
  case 14: return next_random() % 24;
  default: return next_random() % kElements;
  }
}

static bool is_active(int rule, int lane) {
  switch (rule) {
  case 0: return true;
  case 1: return lane < 16;
  case 2: return lane < 8;
  case 3: return lane % 2 == 0;
  case 4: return lane < 8 || lane >= 24;
  default: return lane == 0 || next_random() % 2;
  }
}

template <class T> void launch(Operation operation, int index_rule, int mask_rule, char *memory) {
  Pattern pattern;
  printf("CASE %s,%zu,", OPERATION_NAMES[operation], sizeof(T));
  for (int lane = 0; lane < 32; lane++) {
    pattern.index[lane] = is_active(mask_rule, lane) ? index_of(index_rule, lane) : kIdle;
    printf(lane < 31 ? "%d " : "%d\n", pattern.index[lane]);
  }
  touch<<<1, 32>>>(operation, pattern, (T *)memory, (T *)memory + kElements);
}

template <class T> void launch_all(char *memory) {
  for (int rule = 0; rule < kIndexRules; rule++) {
    for (int operation = SHARED_LOAD; operation <= GLOBAL_STORE; operation++) {
      if (operation == SHARED_ATOMIC && sizeof(T) != sizeof(int)) continue;
      if (operation >= GLOBAL_LOAD && rule < kFirstRandomRule) continue;
      launch<T>((Operation)operation, rule, 0, memory);
      if (sizeof(T) < sizeof(int)) continue;
      launch<T>((Operation)operation, rule, 1 + rule % (kMaskRules - 1), memory);
    }
  }
  for (int mask = 1; mask < kMaskRules && sizeof(T) > 4; mask++)
    for (int rule : {0, 1, 13})
      for (Operation operation : {SHARED_LOAD, SHARED_STORE})
        launch<T>(operation, rule, mask, memory);
}

int main() {
  char *memory;
  cudaMalloc(&memory, 2 * kElements * sizeof(float4));
  launch_all<short>(memory);
  launch_all<float>(memory);
  launch_all<double>(memory);
  launch_all<float4>(memory);
  return cudaDeviceSynchronize();
}
