// Versions of the common arithmetic instructions that do all 32 lanes in one vectorised loop.
#pragma once

#include "common/emulator/ir/lane_mask.h"
#include "common/emulator/ptx/name_table.h"

// Compiles a function twice on x86-64; the loader picks the AVX2 version where it can run.
#if defined(__x86_64__) && !defined(__clang__) && !defined(EMULATOR_PORTABLE) && __GNUC__ >= 12
#define VECTORIZED __attribute__((target_clones("arch=x86-64-v3", "default")))
#elif defined(__x86_64__) && !defined(__clang__) && !defined(EMULATOR_PORTABLE)
#define VECTORIZED __attribute__((target_clones("fma", "default")))
#else
#define VECTORIZED
#endif

#define EACH_LANE(lane) _Pragma("omp simd") for (int lane = 0; lane < WARP_LANES; lane++) // NOLINT

// Each argument is a row: one register of 32 lanes, 4 or 8 bytes each. Narrower values leave
// undefined bits above them, and a predicate is 0 or 1. Inactive lanes may hold anything, which
// must be safe.
typedef void LaneFunction(void *result, const void *a, const void *b, const void *c);

// Fills `table` with the LaneFunction for each opcode that has one.
void lanes_index_functions(NameTable *table);

extern const uint32_t lane_bits[WARP_LANES];

static inline LaneMask lanes_where(const uint32_t *predicate) {
  LaneMask lanes = 0;
#pragma omp simd reduction(| : lanes)
  for (int lane = 0; lane < WARP_LANES; lane++)
    lanes |= lane_bits[lane] & -(uint32_t)(predicate[lane] != 0);
  return lanes;
}

static inline uint64_t row_get(const void *row, bool is_wide, uint32_t lane) {
  return is_wide ? ((const uint64_t *)row)[lane] : ((const uint32_t *)row)[lane];
}

static inline void row_set(void *row, bool is_wide, uint32_t lane, uint64_t value) {
  if (is_wide)
    ((uint64_t *)row)[lane] = value;
  else
    ((uint32_t *)row)[lane] = (uint32_t)value;
}

LaneMask lanes_equal_to(const uint32_t *row, uint32_t value);
void row_fill(uint32_t *row, uint32_t value);

void row_copy(uint32_t *row, const uint32_t *source);

// Copies only `lanes`.
void row_blend(void *row, const void *source, bool is_wide, LaneMask lanes);
