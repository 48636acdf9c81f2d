// Decodes loads, stores, atomics and fences.
#include "common/emulator/ir/decoder.h"

// These change only how fast an access is.
static const char cache_hints[] =
    "ca cg cs lu cv wb wt nc weak L1::evict_normal L1::evict_unchanged L1::evict_first "
    "L1::evict_last "
    "L1::no_allocate L2::evict_normal L2::evict_first L2::evict_last L2::64B L2::128B L2::256B";

Space take_space(Decoder *decoder) {
  Opcode *opcode = &decoder->opcode;
  if (opcode_take(opcode, "global")) return SPACE_GLOBAL;
  // Every block is a cluster of its own.
  if (opcode_take(opcode, "shared shared::cta shared::cluster")) return SPACE_SHARED;
  if (opcode_take(opcode, "local")) return SPACE_LOCAL;
  if (opcode_take(opcode, "const")) return SPACE_CONSTANT;
  if (opcode_take(opcode, "param param::entry param::func")) return SPACE_PARAMETER;
  return SPACE_GENERIC;
}

void take_ordering(Decoder *decoder, Ordering otherwise) {
  Site *site = current_site(decoder);
  int ordering = opcode_take_one_of(&decoder->opcode, "- volatile relaxed acquire release acq_rel");
  int scope = opcode_take_one_of(&decoder->opcode, "cta gpu sys");
  if (opcode_take(&decoder->opcode, "cluster")) scope = SCOPE_BLOCK;
  site->ordering = ordering > 0 ? (Ordering)ordering : otherwise;
  site->scope = scope >= 0 ? (Scope)scope : SCOPE_DEVICE;
}

static bool may_be_global(Space space) { return space == SPACE_GLOBAL || space == SPACE_GENERIC; }

// Takes the hints, and checks that there are `count` operands besides a cache policy.
static void take_cache_hints(Decoder *decoder, uint32_t count) {
  while (opcode_take(&decoder->opcode, cache_hints)) continue;
  count += opcode_take(&decoder->opcode, "L2::cache_hint");
  expect_operands(decoder, count, count);
}

static unsigned take_vector_length(Decoder *decoder) {
  return 1u << (opcode_take_one_of(&decoder->opcode, "v2 v4 v8") + 1);
}

// Most parameters need no memory: a kernel's are presets, and a call's are registers.
static const PtxOperand *parameter_in_registers(Decoder *decoder, const PtxOperand *address,
                                                Space *space) {
  if (*space != SPACE_PARAMETER) return NULL;
  bool in_kernel = decoder->sources[decoder->function]->is_kernel;
  if (address->kind == OPERAND_ADDRESS && address->count == 1 &&
      ptx_names(address->items[0], SYMBOL_PARAMETER) &&
      (in_kernel || !decoder->bindings[address->items[0]->symbol->id].variable))
    return address->items[0];
  if (!in_kernel) *space = SPACE_LOCAL;
  return NULL;
}

static void decode_transfer(Decoder *decoder, bool is_load) {
  PtxType type = decoder->opcode.types[0];
  Space space = take_space(decoder);
  unsigned count = take_vector_length(decoder);
  bool skips_cache = opcode_take(&decoder->opcode, "cv");
  take_ordering(decoder, ORDER_WEAK);
  take_cache_hints(decoder, 2);
  const PtxOperand *values = operand_at(decoder, !is_load), *address = operand_at(decoder, is_load);
  const PtxOperand *parameter = parameter_in_registers(decoder, address, &space);
  describe_access(decoder,
                  parameter ? SITE_OTHER
                  : is_load ? SITE_LOAD
                            : SITE_STORE,
                  space, type, count);
  if (decoder->problem) return;

  Site *site = current_site(decoder);
  if (parameter) site->flow = FLOW_CALL;
  if (is_load && may_be_global(space) && (site->ordering != ORDER_WEAK || skips_cache))
    decoder->program->kernel.is_order_sensitive = true;
  Instruction access = {0};
  if (!parameter)
    access = access_at(is_load ? ACTION_LOAD : ACTION_STORE, read_address(decoder, address, space),
                       type);
  for (unsigned i = 0; i < count; i++) {
    const PtxOperand *element = element_of(decoder, values, i, count);
    Register value =
        is_load ? write_operand(decoder, element, type) : read_operand(decoder, element, type);
    if (parameter)
      (is_load ? load_parameter : store_parameter)(decoder, value, parameter, i * type_bytes(type),
                                                   type);
    else if (is_load)
      access.outputs[access.output_count++] = value;
    else
      access.inputs[access.input_count++] = value;
  }
  if (!parameter) emit(decoder, access);
}

void decode_load(Decoder *decoder) { decode_transfer(decoder, true); }
void decode_store(Decoder *decoder) { decode_transfer(decoder, false); }

void decode_atomic(Decoder *decoder) {
  Opcode *opcode = &decoder->opcode;
  PtxType type = opcode->types[0];
  Space space = take_space(decoder);
  unsigned count = take_vector_length(decoder);
  int kind = opcode_take_one_of(opcode, "add min max and or xor inc dec exch cas");
  uint32_t first = opcode_is(opcode, "atom"), swaps = kind == ATOMIC_COMPARE_AND_SWAP;
  opcode_take(opcode, "noftz");
  take_ordering(decoder, ORDER_RELAXED);
  take_cache_hints(decoder, first + 2 + swaps);
  describe_access(decoder, SITE_ATOMIC, space, type, count);
  if (kind < 0 || (swaps && count > 1) || (type_is_float(type) && kind > ATOMIC_MAX))
    decoder_reject_form(decoder);
  if (decoder->problem) return;

  Instruction atomic =
      access_at(ACTION_ATOMIC, read_address(decoder, operand_at(decoder, first), space), type);
  atomic.variant = (uint8_t)kind;
  for (unsigned i = 0; i < count; i++) {
    const PtxOperand *element = element_of(decoder, operand_at(decoder, first + 1), i, count);
    atomic.inputs[atomic.input_count++] = read_operand(decoder, element, type);
  }
  if (swaps) atomic.inputs[atomic.input_count++] = read_at(decoder, first + 2, type);
  for (unsigned i = 0; first && i < count; i++)
    atomic.outputs[atomic.output_count++] =
        write_operand(decoder, element_of(decoder, operand_at(decoder, 0), i, count), type);
  if (type_is_float(type) && kind == ATOMIC_ADD)
    current_site(decoder)->flops = (uint8_t)(ptx_types[type].half ? 2 * count : count);
  emit(decoder, atomic);
}

void decode_fence(Decoder *decoder) {
  Opcode *opcode = &decoder->opcode;
  expect_operands(decoder, 0, 0);
  // These order accesses by the copy engines, which are not emulated.
  if (opcode_take(opcode, "proxy mbarrier_init")) {
    opcode->word_count = 0;
    return;
  }
  opcode_take(opcode, "sc gl");
  take_ordering(decoder, ORDER_ACQUIRE_RELEASE);
  Site *site = current_site(decoder);
  site->kind = SITE_FENCE;
  if (site->scope != SCOPE_BLOCK) decoder->program->kernel.is_order_sensitive = true;
  emit(decoder, (Instruction){.action = ACTION_FENCE});
}
