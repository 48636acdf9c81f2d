// Loads and stores. Usually all of a warp's addresses lie in one object, and are checked at once.
#include <assert.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/emulator/exec/memory_object.h"

enum { OCTET = 8, PART_REACH_BYTES = 1 << 28 };

static inline uint32_t read_narrow(const uint8_t *at, PtxType type) {
  if (type_bytes(type) == 1) return type == TYPE_S8 ? (uint32_t) * (const int8_t *)at : *at;
  return type == TYPE_S16 ? (uint32_t) * (const int16_t *)at : *(const uint16_t *)at;
}

// Inactive lanes have the lowest address, so every lane can be read.
static inline void gather_words(uint32_t *row, const uint8_t *memory, const uint32_t *deltas,
                                OctetShape octets) {
  if (octets == OCTETS_CONTIGUOUS) {
    for (int first = 0; first < WARP_LANES; first += OCTET) {
      const uint32_t *from = (const uint32_t *)(memory + deltas[first]);
#pragma omp simd
      for (int i = 0; i < OCTET; i++) row[first + i] = from[i];
    }
  } else if (octets == OCTETS_UNIFORM) {
    for (int first = 0; first < WARP_LANES; first += OCTET) {
      uint32_t word = *(const uint32_t *)(memory + deltas[first]);
#pragma omp simd
      for (int i = 0; i < OCTET; i++) row[first + i] = word;
    }
  } else {
#pragma GCC unroll 8
    for (int lane = 0; lane < WARP_LANES; lane++)
      row[lane] = *(const uint32_t *)(memory + deltas[lane]);
  }
}

static inline void gather(void *row, const uint8_t *memory, const uint32_t *deltas, PtxType type) {
  if (type_bytes(type) == 8) {
#pragma GCC unroll 8
    for (int lane = 0; lane < WARP_LANES; lane++)
      ((uint64_t *)row)[lane] = *(const uint64_t *)(memory + deltas[lane]);
  } else {
#pragma GCC unroll 8
    for (int lane = 0; lane < WARP_LANES; lane++)
      ((uint32_t *)row)[lane] = read_narrow(memory + deltas[lane], type);
  }
}

static inline void scatter(const void *row, uint8_t *memory, const uint32_t *deltas, uint32_t bytes,
                           LaneMask lanes) {
  const uint32_t *words = row;
  if (bytes == 4 && lanes == ALL_LANES) {
#pragma GCC unroll 8
    for (int lane = 0; lane < WARP_LANES; lane++)
      *(uint32_t *)(memory + deltas[lane]) = words[lane];
    return;
  }
  switch (bytes) {
  case 1:
    EACH_BIT (lane, lanes) memory[deltas[lane]] = (uint8_t)words[lane];
    break;
  case 2:
    EACH_BIT (lane, lanes) *(uint16_t *)(memory + deltas[lane]) = (uint16_t)words[lane];
    break;
  case 4:
    EACH_BIT (lane, lanes) *(uint32_t *)(memory + deltas[lane]) = words[lane];
    break;
  default:
    EACH_BIT (lane, lanes) *(uint64_t *)(memory + deltas[lane]) = ((const uint64_t *)row)[lane];
  }
}

// What kind of access an instruction makes. The common kinds get code of their own, in which these
// are constants.
typedef struct {
  Action action;
  Space space;
  bool is_word; // one element of four bytes
} AccessForm;

static AccessForm general_form(const Instruction *instruction) {
  return (AccessForm){instruction->action, instruction->space, false};
}

// The lanes' addresses in host memory.
typedef struct {
  uint8_t *memory;
  const uint32_t *deltas;
  OctetShape octets; // contiguous only where each lane has a single element
} LaneAddresses;

static inline void load(Warp *warp, const Instruction *instruction, AccessForm form,
                        LaneAddresses at, LaneMask lanes, bool overwrites) {
  PtxType type = instruction->operation.type;
  uint32_t bytes = form.is_word ? 4 : type_bytes(type);
  for (size_t i = 0; i < (form.is_word ? 1 : instruction->output_count); i++, at.memory += bytes) {
    void *row = row_at(warp, instruction->outputs[i]),
         *to = overwrites ? row : warp->worker->scratch_row;
    if (bytes == 4)
      gather_words(to, at.memory, at.deltas, at.octets);
    else
      gather(to, at.memory, at.deltas, type);
    if (!overwrites) row_blend(row, to, bytes == 8, lanes);
  }
}

static inline void store(Warp *warp, const Instruction *instruction, AccessForm form,
                         LaneAddresses at, LaneMask lanes) {
  uint32_t bytes = form.is_word ? 4 : type_bytes(instruction->operation.type);
  warp->worker->writes++;
  warp->last_store = instruction->site;
  warp->last_storers = lanes;
  if (at.octets == OCTETS_CONTIGUOUS && lanes == ALL_LANES && bytes == 4) {
    const uint32_t *row = row_at(warp, instruction->inputs[1]);
    for (int first = 0; first < WARP_LANES; first += OCTET) {
      uint32_t *to = (uint32_t *)(at.memory + at.deltas[first]);
#pragma omp simd
      for (int i = 0; i < OCTET; i++) to[i] = row[first + i];
    }
    return;
  }
  for (size_t i = 1; i < (form.is_word ? 2 : instruction->input_count); i++, at.memory += bytes)
    scatter(row_at(warp, instruction->inputs[i]), at.memory, at.deltas, bytes, lanes);
}

__attribute__((noinline)) static AccessLayout *renew_layout(Worker *worker, const Site *site,
                                                            const AddressPattern *pattern) {
  AccessLayout **layout = &worker->layouts[site->index];
  if (!*layout) *layout = allocate(1, sizeof **layout);
  layout_update(*layout, pattern->lanes, pattern->deltas, pattern->size, site->kind);
  (*layout)->pattern = pattern->number;
  return *layout;
}

static inline AccessEvent event_of(Space space) {
  if (space == SPACE_GLOBAL || space == SPACE_SHARED) return EVENT_ACCESS;
  return space == SPACE_LOCAL ? EVENT_LOCAL_ACCESS : EVENT_CONSTANT_ACCESS;
}

static inline void report(Warp *warp, const Instruction *instruction, const AddressPattern *pattern,
                          const MemoryObject *object, bool continues, LaneMask changed) {
  Worker *worker = warp->worker;
  AccessEvent event = event_of(object->space);
  if (!worker->wanted.accesses[event]) return;
  Access access;
  access.actor = actor_of(warp, instruction, pattern->lanes);
  access.space = object->space;
  access.allocation = object->allocation;
  access.variable = object->variable;
  access.continues = continues;
  access.size = pattern->size;
  access.start = object->storage_offset + (uint64_t)object->offset;
  access.deltas = pattern->deltas;
  access.span = pattern->span;
  access.layout = worker->layouts[instruction->site];
  if (!access.layout || access.layout->pattern != pattern->number)
    access.layout = renew_layout(worker, access.actor.site, pattern);
  access.memory = object->storage + access.start;
  access.lane_stride = event == EVENT_LOCAL_ACCESS ? warp->storage->local_stride : 0;
  access.changed = changed;
  for (size_t i = 1; i < instruction->input_count; i++)
    access.values[i - 1] = row_at(warp, instruction->inputs[i]);
  worker->now.event++;
  for (const AccessCallback *each = warp->block->observers->on_access[event]; each->call; each++)
    each->call(each->state, &access);
}

// Every lane has local memory of its own.
static inline void spread_over_lanes(Warp *warp, LaneAddresses *at, uint32_t *deltas) {
  uint32_t stride = warp->storage->local_stride;
  EACH_LANE (lane) deltas[lane] = at->deltas[lane] + (uint32_t)lane * stride;
  *at = (LaneAddresses){at->memory, deltas, OCTETS_SCATTERED};
}

// The next warps most likely go on where this one stops.
static inline void prefetch_ahead(const uint8_t *memory) {
  enum { AHEAD_BYTES = 1024, LINE_BYTES = 64 };
  __builtin_prefetch((const void *)((uintptr_t)memory + AHEAD_BYTES));
  __builtin_prefetch((const void *)((uintptr_t)memory + AHEAD_BYTES + LINE_BYTES));
}

// `object` is that of the pattern's lowest address, and holds all the others.
static inline void transfer(Warp *warp, const Instruction *instruction, AccessForm form,
                            const AddressPattern *pattern, const MemoryObject *object,
                            bool overwrites, bool continues) {
  uint64_t start = object->storage_offset + (uint64_t)object->offset;
  LaneAddresses at = {object->storage + start, pattern->deltas, pattern->octets};
  uint32_t local_deltas[WARP_LANES] ROW_ALIGNED;
  if (!form.is_word && at.octets == OCTETS_CONTIGUOUS &&
      pattern->size != type_bytes(instruction->operation.type))
    at.octets = OCTETS_SCATTERED;
  if (object->space == SPACE_GLOBAL && pattern->shape == SHAPE_CONTIGUOUS)
    prefetch_ahead(at.memory);
  if (object->space == SPACE_LOCAL) spread_over_lanes(warp, &at, local_deltas);

  if (form.action == ACTION_ATOMIC) {
    LaneMask changed = warp_update_atomically(warp, instruction, pattern->lanes, object->space,
                                              at.memory, at.deltas);
    report(warp, instruction, pattern, object, continues, changed);
    return;
  }
  report(warp, instruction, pattern, object, continues, 0);
  if (form.action == ACTION_LOAD)
    load(warp, instruction, form, at, pattern->lanes, overwrites);
  else
    store(warp, instruction, form, at, pattern->lanes);
}

static inline uint64_t add_offset(const Instruction *instruction, uint64_t base) {
  uint64_t address = base + instruction->offset;
  return input_is_wide(instruction, 0) ? address : (uint32_t)address;
}

static inline bool is_sound(const MemoryObject *object, Action action, uint64_t address,
                            uint32_t size, uint32_t span) {
  return object_holds(object, span) && !(address & (size - 1)) && object_permits(object, action);
}

static bool lie_together(const MemoryObject *a, const MemoryObject *b) {
  return a->storage == b->storage && a->variable == b->variable &&
         a->storage_offset == b->storage_offset &&
         (uint64_t)(a->offset - b->offset + PART_REACH_BYTES) < 2 * (uint64_t)PART_REACH_BYTES;
}

// Deals with the invalid lanes one by one, and then with the others object by object.
__attribute__((noinline)) static bool access_in_parts(Warp *warp, const Instruction *instruction,
                                                      LaneMask lanes) {
  Space space = instruction->space;
  uint32_t size = instruction->size;
  uint64_t addresses[WARP_LANES] = {0};
  MemoryObject objects[WARP_LANES];
  EACH_BIT (lane, lanes) {
    addresses[lane] = add_offset(instruction, input_of(warp, instruction, 0, lane));
    objects[lane] = find_object(warp, space, addresses[lane]);
    uint32_t needed = site_of(warp, instruction)->is_widened ? 1 : size;
    if (is_sound(&objects[lane], instruction->action, addresses[lane], size, needed)) continue;
    if (!warp_access_invalidly(warp, instruction, lane, addresses[lane], &objects[lane]))
      return false;
    lanes &= ~(1u << lane);
  }
  for (uint32_t events_sent = 0; lanes;) {
    LaneMask part = 0;
    EACH_BIT (lane, lanes)
      part |= (LaneMask)lie_together(&objects[lowest_lane(lanes)], &objects[lane]) << lane;
    AddressPattern pattern;
    pattern_find(warp->worker, &pattern, addresses, true, part, size);
    MemoryObject object = find_object(warp, space, pattern.lowest);
    assert(object.storage); // the lowest lane was found sound above
    transfer(warp, instruction, general_form(instruction), &pattern, &object, false,
             events_sent >> event_of(object.space) & 1);
    events_sent |= 1u << event_of(object.space);
    lanes &= ~part;
  }
  return true;
}

static inline bool access_as(Warp *warp, const Instruction *instruction, LaneMask lanes,
                             AccessForm form) {
  uint32_t size = form.is_word ? 4 : instruction->size;
  AddressPattern *pattern = &warp->worker->patterns[instruction->pattern_slot];
  if (!instruction->reuses_pattern)
    pattern_find(warp->worker, pattern, row_at(warp, instruction->inputs[0]),
                 input_is_wide(instruction, 0), lanes, size);
  uint64_t address = add_offset(instruction, pattern->lowest);
  MemoryObject object = find_object(warp, form.space, address);
  if (!pattern->is_regular || !is_sound(&object, form.action, address, size, pattern->span))
    return access_in_parts(warp, instruction, lanes);
  bool overwrites =
      instruction->overwrites & (lanes == warp->live ? WHEN_CONVERGED : WHEN_DIVERGED);
  transfer(warp, instruction, form, pattern, &object, overwrites, false);
  return true;
}

#define ACCESS_FUNCTION(name, ...)                                                                 \
  VECTORIZED __attribute__((flatten)) static bool name(Warp *warp, const Instruction *instruction, \
                                                       LaneMask lanes) {                           \
    return access_as(warp, instruction, lanes, __VA_ARGS__);                                       \
  }

ACCESS_FUNCTION(load_global_word, (AccessForm){ACTION_LOAD, SPACE_GLOBAL, true})
ACCESS_FUNCTION(load_shared_word, (AccessForm){ACTION_LOAD, SPACE_SHARED, true})
ACCESS_FUNCTION(load_local_word, (AccessForm){ACTION_LOAD, SPACE_LOCAL, true})
ACCESS_FUNCTION(store_global_word, (AccessForm){ACTION_STORE, SPACE_GLOBAL, true})
ACCESS_FUNCTION(store_shared_word, (AccessForm){ACTION_STORE, SPACE_SHARED, true})
ACCESS_FUNCTION(store_local_word, (AccessForm){ACTION_STORE, SPACE_LOCAL, true})
ACCESS_FUNCTION(access_anything, general_form(instruction))

AccessFunction *const access_functions[] = {
    [ACCESS_GENERAL] = access_anything,
    [ACCESS_LOAD_GLOBAL_WORD] = load_global_word,
    [ACCESS_LOAD_SHARED_WORD] = load_shared_word,
    [ACCESS_LOAD_LOCAL_WORD] = load_local_word,
    [ACCESS_STORE_GLOBAL_WORD] = store_global_word,
    [ACCESS_STORE_SHARED_WORD] = store_shared_word,
    [ACCESS_STORE_LOCAL_WORD] = store_local_word,
};

bool warp_read_bytes(Warp *warp, uint32_t lane, uint64_t address, void *bytes, uint32_t count) {
  MemoryObject object = find_object(warp, SPACE_GENERIC, address);
  if (!object_holds(&object, count)) return false;
  size_t own_part = object.space == SPACE_LOCAL ? (size_t)lane * warp->storage->local_stride : 0;
  memcpy(bytes, object.storage + own_part + object.storage_offset + object.offset, count);
  return true;
}
