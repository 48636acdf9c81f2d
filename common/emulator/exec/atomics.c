// Atomic updates, lane by lane in the order of the lanes.
#include <string.h>

#include "common/emulator/exec/machine.h"
#include "common/emulator/ir/floats.h"

static uint64_t mbarrier_field(uint64_t state, int index) {
  return low_bits(state >> index * MBARRIER_FIELD_BITS, MBARRIER_FIELD_BITS);
}

// A phase ends when neither arrivals nor bytes are pending.
static uint64_t arrive(uint64_t state, uint64_t arrivals, uint64_t more_bytes, bool drops) {
  uint64_t pending = low_bits(mbarrier_field(state, 0) - arrivals, MBARRIER_FIELD_BITS);
  uint64_t expected =
      low_bits(mbarrier_field(state, 1) - (drops ? arrivals : 0), MBARRIER_FIELD_BITS);
  uint64_t bytes = low_bits(mbarrier_field(state, 2) + more_bytes, MBARRIER_FIELD_BITS);
  uint64_t phase = state >> MBARRIER_PHASE_BIT;
  if (!pending && !bytes) {
    phase ^= 1;
    pending = expected;
  }
  return phase << MBARRIER_PHASE_BIT | bytes << 2 * MBARRIER_FIELD_BITS |
         expected << MBARRIER_FIELD_BITS | pending;
}

static uint64_t combine_floats(AtomicKind kind, PtxType type, Space space, uint64_t old,
                               uint64_t operand) {
  static Evaluator *const evaluators[] = {
      [ATOMIC_ADD] = float_add, [ATOMIC_MIN] = float_minimum, [ATOMIC_MAX] = float_maximum};
  if (type == TYPE_F32 && kind == ATOMIC_ADD) {
    float sum = f32_of_bits((uint32_t)old) + f32_of_bits((uint32_t)operand);
    if (__builtin_fabsf(sum) > 0x1p-100f) return bits_of_f32(sum); // too large to have felt a flush
  }
  // Only the adders next to global memory flush subnormal numbers.
  Operation operation = {.evaluate = evaluators[kind],
                         .type = type,
                         .source = type,
                         .output = type,
                         .inputs = {type, type},
                         .input_count = 2,
                         .modifiers = type == TYPE_F32 && space == SPACE_GLOBAL ? MODIFIER_FTZ : 0};
  return operation_apply(&operation, (uint64_t[MAX_OPERATION_INPUTS]){old, operand});
}

static inline uint64_t combine(AtomicKind kind, PtxType type, Space space, uint64_t old, uint64_t b,
                               uint64_t c) {
  if (type_is_float(type)) return combine_floats(kind, type, space, old, b);
  bool is_lower =
      integer_value(type, extend_as(type, b)) < integer_value(type, extend_as(type, old));
  switch (kind) {
  case ATOMIC_ADD: return old + b;
  case ATOMIC_MIN: return is_lower ? b : old;
  case ATOMIC_MAX: return is_lower ? old : b;
  case ATOMIC_AND: return old & b;
  case ATOMIC_OR: return old | b;
  case ATOMIC_XOR: return old ^ b;
  case ATOMIC_INCREMENT: return old >= b ? 0 : old + 1;
  case ATOMIC_DECREMENT: return !old || old > b ? b : old - 1;
  case ATOMIC_EXCHANGE: return b;
  case ATOMIC_COMPARE_AND_SWAP: return old == b ? c : old;
  default: return arrive(old, b, c, kind == ATOMIC_ARRIVE_AND_DROP);
  }
}

static inline uint64_t fetch(const void *at, uint32_t bytes) {
  switch (bytes) {
  case 1: return __atomic_load_n((const uint8_t *)at, __ATOMIC_RELAXED);
  case 2: return __atomic_load_n((const uint16_t *)at, __ATOMIC_RELAXED);
  case 4: return __atomic_load_n((const uint32_t *)at, __ATOMIC_RELAXED);
  default: return __atomic_load_n((const uint64_t *)at, __ATOMIC_RELAXED);
  }
}

// Fails if another core has changed the value meanwhile.
static inline bool commit(void *at, uint32_t bytes, uint64_t old, uint64_t value,
                          bool is_contended) {
  if (bytes == 4 && is_contended) return __sync_bool_compare_and_swap((uint32_t *)at, old, value);
  if (bytes == 8 && is_contended) return __sync_bool_compare_and_swap((uint64_t *)at, old, value);
  if (bytes == 4)
    *(uint32_t *)at = (uint32_t)value;
  else
    memcpy(at, &value, bytes);
  return true;
}

// The lanes' operands in host memory.
typedef struct {
  Space space;
  uint8_t *memory;
  const uint32_t *deltas;
} Targets;

static inline LaneMask update(Warp *warp, const Instruction *instruction, LaneMask lanes,
                              Targets targets, AtomicKind kind, PtxType type, uint32_t bytes) {
  bool is_contended = targets.space == SPACE_GLOBAL && warp->worker->running->worker_count > 1,
       has_changed = false;
  bool is_skipped =
      targets.space == SPACE_GLOBAL && warp->worker->running->launch.skips_global_atomics;
  LaneMask wrote = lanes;
  for (uint32_t i = 0; i < instruction->size / bytes; i++) {
    const void *bs = row_at(warp, instruction->inputs[1 + i]);
    void *results = instruction->output_count ? row_at(warp, instruction->outputs[i])
                                              : warp->worker->scratch_row;
    EACH_BIT (lane, lanes) {
      uint8_t *at = targets.memory + targets.deltas[lane] + i * bytes;
      uint64_t b = low_bits(row_get(bs, input_is_wide(instruction, 1), lane), 8 * bytes), old,
               value;
      uint64_t c = kind >= ATOMIC_COMPARE_AND_SWAP ? input_of(warp, instruction, 2, lane) : 0;
      do {
        old = fetch(at, bytes);
        value = low_bits(combine(kind, type, targets.space, old, b, c), 8 * bytes);
      } while (!is_skipped && !commit(at, bytes, old, value, is_contended));
      has_changed |= value != old;
      if (kind == ATOMIC_COMPARE_AND_SWAP && old != b) wrote &= ~(1u << lane);
      row_set(results, bytes == 8, lane, old);
    }
  }
  warp->worker->writes += has_changed;
  return wrote;
}

// The commonest forms are compiled with their kind and type as constants.
__attribute__((flatten)) LaneMask warp_update_atomically(Warp *warp, const Instruction *instruction,
                                                         LaneMask lanes, Space space,
                                                         uint8_t *memory, const uint32_t *deltas) {
  Targets targets = {space, memory, deltas};
  PtxType type = instruction->operation.type;
  AtomicKind kind = instruction->variant;
  if (kind == ATOMIC_ADD && (type == TYPE_U32 || type == TYPE_S32))
    return update(warp, instruction, lanes, targets, ATOMIC_ADD, TYPE_U32, 4);
  if (kind == ATOMIC_ADD && type == TYPE_F32)
    return update(warp, instruction, lanes, targets, ATOMIC_ADD, TYPE_F32, 4);
  if (kind == ATOMIC_COMPARE_AND_SWAP && type == TYPE_B32)
    return update(warp, instruction, lanes, targets, ATOMIC_COMPARE_AND_SWAP, TYPE_B32, 4);
  return update(warp, instruction, lanes, targets, kind, type, type_bytes(type));
}
