// Finds the shape of a warp's addresses, once, for both the access and its observer.
#include <string.h>

#include "common/emulator/exec/machine.h"

enum { REACH_BITS = 29, OCTET = 8 };

// Numbers below this are for the two common shapes with all lanes active.
enum { FIRST_COUNTED_NUMBER = 2 * MAX_ACCESS_BYTES + 2 };

static inline uint32_t all_if_active(LaneMask lanes, int lane) {
  return -(uint32_t)((lanes & lane_bits[lane]) != 0);
}

// Gives each address's distance from `origin`. Returns false if an active lane is out of reach.
static inline bool measure(int32_t *distances, const void *addresses, bool is_wide, LaneMask lanes,
                           uint64_t origin) {
  uint32_t far = 0;
  if (is_wide) {
#pragma omp simd reduction(| : far)
    for (int lane = 0; lane < WARP_LANES; lane++) {
      uint64_t distance = ((const uint64_t *)addresses)[lane] - origin;
      far |= (uint32_t)((distance + (1u << REACH_BITS)) >> 32) & all_if_active(lanes, lane);
      distances[lane] = (int32_t)distance;
    }
  } else {
    EACH_LANE (lane)
      distances[lane] = (int32_t)(((const uint32_t *)addresses)[lane] - (uint32_t)origin);
  }
#pragma omp simd reduction(| : far)
  for (int lane = 0; lane < WARP_LANES; lane++) {
    distances[lane] &= (int32_t)all_if_active(lanes, lane);
    far |= ((uint32_t)distances[lane] + (1u << REACH_BITS)) >> (REACH_BITS + 1);
  }
  return !far;
}

// How far a lane is from lane 0 when addresses are contiguous, or else uniform.
static inline uint64_t distance_of(uint64_t lane, bool is_contiguous, int size_bits) {
  return is_contiguous ? lane << size_bits : 0;
}

static inline bool find_common_shape(AddressPattern *pattern, const void *addresses, bool is_wide,
                                     bool is_contiguous) {
  int bits = __builtin_ctz(pattern->size);
  uint64_t first = pattern->lowest, last = distance_of(WARP_LANES - 1, is_contiguous, bits),
           wide_misses = 0;
  uint32_t misses = 0;
  if (row_get(addresses, is_wide, WARP_LANES - 1) != first + last) return false;
  if (is_wide) {
#pragma omp simd reduction(| : wide_misses)
    for (uint64_t lane = 0; lane < WARP_LANES; lane++)
      wide_misses |=
          (((const uint64_t *)addresses)[lane] - first) ^ distance_of(lane, is_contiguous, bits);
  } else {
#pragma omp simd reduction(| : misses)
    for (uint32_t lane = 0; lane < WARP_LANES; lane++)
      misses |= (((const uint32_t *)addresses)[lane] - (uint32_t)first) ^
                (is_contiguous ? lane << bits : 0);
  }
  if (wide_misses || misses) return false;
  EACH_LANE (lane) pattern->deltas[lane] = is_contiguous ? (uint32_t)lane << bits : 0;
  pattern->span = (uint32_t)last + pattern->size;
  pattern->shape = is_contiguous ? SHAPE_CONTIGUOUS : SHAPE_UNIFORM;
  pattern->octets = is_contiguous ? OCTETS_CONTIGUOUS : OCTETS_UNIFORM;
  pattern->number = 2 * pattern->size + is_contiguous;
  return true;
}

static inline OctetShape find_octets(const AddressPattern *pattern) {
  uint32_t uneven = 0, gaps = 0;
  for (const uint32_t *octet = pattern->deltas; octet < pattern->deltas + WARP_LANES;
       octet += OCTET) {
    if (octet[OCTET - 1] != octet[0] && octet[OCTET - 1] != octet[0] + (OCTET - 1) * pattern->size)
      return OCTETS_SCATTERED;
#pragma omp simd reduction(| : uneven, gaps)
    for (uint32_t i = 0; i < OCTET; i++) {
      uneven |= octet[i] ^ octet[0];
      gaps |= octet[i] ^ (octet[0] + i * pattern->size);
    }
  }
  return !uneven ? OCTETS_UNIFORM : !gaps ? OCTETS_CONTIGUOUS : OCTETS_SCATTERED;
}

static inline bool find_any_shape(AddressPattern *pattern, const void *addresses, bool is_wide) {
  int32_t distances[WARP_LANES] ROW_ALIGNED, lowest = 0, highest = 0;
  LaneMask lanes = pattern->lanes;
  if (!measure(distances, addresses, is_wide, lanes, pattern->lowest)) return false;
  uint32_t size = pattern->size, first = lowest_lane(lanes), bits = 0, gaps = 0;
#pragma omp simd reduction(min : lowest) reduction(max : highest) reduction(| : bits, gaps)
  for (int lane = 0; lane < WARP_LANES; lane++) {
    lowest = distances[lane] < lowest ? distances[lane] : lowest;
    highest = distances[lane] > highest ? distances[lane] : highest;
    bits |= (uint32_t)distances[lane];
    gaps |=
        ((uint32_t)distances[lane] ^ ((uint32_t)lane - first) * size) & all_if_active(lanes, lane);
  }
  EACH_LANE (lane)
    pattern->deltas[lane] = (uint32_t)(distances[lane] - lowest) & all_if_active(lanes, lane);
  pattern->lowest += (uint64_t)(int64_t)lowest;
  pattern->span = (uint32_t)(highest - lowest) + size;
  bool are_neighbours = !((lanes >> first) & ((lanes >> first) + 1));
  pattern->shape = !bits                     ? SHAPE_UNIFORM
                   : !gaps && are_neighbours ? SHAPE_CONTIGUOUS
                                             : SHAPE_SCATTERED;
  pattern->octets = find_octets(pattern);
  return !(bits & (size - 1));
}

// A pattern that is still remembered keeps its number, by which a site knows its layout again.
static inline void number_pattern(Worker *worker, AddressPattern *pattern) {
  uint32_t hash = pattern->lanes + pattern->size;
#pragma omp simd reduction(+ : hash)
  for (uint32_t lane = 0; lane < WARP_LANES; lane++) hash += pattern->deltas[lane] * (2 * lane + 1);
  AddressPattern *known = &worker->known_patterns[(hash * 0x9E3779B1u >> 16) % KNOWN_PATTERNS];
  if (known->lanes != pattern->lanes || known->size != pattern->size ||
      memcmp(known->deltas, pattern->deltas, sizeof known->deltas) != 0) {
    *known = *pattern;
    known->number = FIRST_COUNTED_NUMBER + worker->patterns_numbered++;
  }
  pattern->number = known->number;
}

VECTORIZED __attribute__((flatten)) void pattern_find(Worker *worker, AddressPattern *pattern,
                                                      const void *addresses, bool is_wide,
                                                      LaneMask lanes, uint32_t size) {
  pattern->lanes = lanes;
  pattern->size = size;
  pattern->lowest = row_get(addresses, is_wide, lowest_lane(lanes));
  pattern->is_regular = true;
  if (lanes == ALL_LANES && (find_common_shape(pattern, addresses, is_wide, true) ||
                             find_common_shape(pattern, addresses, is_wide, false)))
    return;
  pattern->is_regular = find_any_shape(pattern, addresses, is_wide);
  const bool *wanted = worker->wanted.accesses;
  if (pattern->is_regular &&
      (wanted[EVENT_ACCESS] || wanted[EVENT_LOCAL_ACCESS] || wanted[EVENT_CONSTANT_ACCESS]))
    number_pattern(worker, pattern);
}
