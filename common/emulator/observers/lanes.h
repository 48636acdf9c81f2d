// Sets of lanes: `for (LaneMask rest = lanes; rest; rest &= rest - 1)` visits lowest_lane(rest).
#pragma once

#include "common/emulator/exec/launch.h"

#define EVERY_LANE UINT32_MAX

static inline uint32_t lowest_lane(LaneMask lanes) { return (uint32_t)__builtin_ctz(lanes); }
static inline uint32_t count_lanes(LaneMask lanes) { return (uint32_t)__builtin_popcount(lanes); }
static inline bool includes_lane(LaneMask lanes, uint32_t lane) { return lanes >> lane & 1; }
