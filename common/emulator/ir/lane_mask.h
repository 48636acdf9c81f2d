// Sets of a warp's lanes.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/emulator/abi/block_limits.h"

typedef uint32_t LaneMask;

// Visits the set bits of a mask, lowest first.
#define EACH_BIT(bit, mask)                                                                        \
  for (uint32_t bit##_rest = (mask), bit; /* NOLINT */                                             \
       bit##_rest && ((bit) = (uint32_t)__builtin_ctz(bit##_rest), true);                          \
       bit##_rest &= bit##_rest - 1)

#define ALL_LANES UINT32_MAX

static inline uint32_t lowest_lane(LaneMask lanes) { return (uint32_t)__builtin_ctz(lanes); }
static inline uint32_t lane_count(LaneMask lanes) { return (uint32_t)__builtin_popcount(lanes); }
static inline bool includes_lane(LaneMask lanes, uint32_t lane) { return lanes >> lane & 1; }
