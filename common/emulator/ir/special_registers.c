// %tid and the other registers that a kernel can only read.
#include <string.h>

#include "common/base/memory.h"
#include "common/emulator/ir/decoder.h"

static const struct {
  const char *name;
  PresetKind kind;
  uint64_t value;
} special_registers[] = {
    {"%laneid", PRESET_LANE, 0},
    {"%warpid", PRESET_WARP, 0},
    {"%nwarpid", PRESET_CONSTANT, 64},
    {"%smid", PRESET_MULTIPROCESSOR, 0},
    {"%nsmid", PRESET_MULTIPROCESSOR_COUNT, 0},
    {"%gridid", PRESET_CONSTANT, 1},
    {"%lanemask_eq", PRESET_LANE_MASK, IS_EQUAL},
    {"%lanemask_lt", PRESET_LANE_MASK, IS_LESS},
    {"%lanemask_le", PRESET_LANE_MASK, IS_LESS | IS_EQUAL},
    {"%lanemask_gt", PRESET_LANE_MASK, IS_GREATER},
    {"%lanemask_ge", PRESET_LANE_MASK, IS_GREATER | IS_EQUAL},
    {"%dynamic_smem_size", PRESET_DYNAMIC_SHARED_BYTES, 0},
    {"%envreg1", PRESET_GRID_WORKSPACE, 32},
    {"%envreg2", PRESET_GRID_WORKSPACE, 0},
};

// In the order of PresetKind.
static const char vector_registers[] = "%ntid %nctaid %ctaid %tid";

static Register read_clock(Decoder *decoder) {
  Register time = new_scratch(decoder, true);
  emit(decoder, (Instruction){.action = ACTION_CLOCK, .outputs = {time}, .output_count = 1});
  return time;
}

Register read_special_register(Decoder *decoder, const char *name) {
  for (size_t i = 0; i < COUNT_OF(special_registers); i++)
    if (strcmp(name, special_registers[i].name) == 0)
      return preset_register(decoder, special_registers[i].kind, TYPE_U32,
                             special_registers[i].value);

  Name stem = {name, strcspn(name, ".")};
  int vector = word_position(stem, vector_registers);
  int axis = word_position(name_of(name + stem.length), ".x .y .z");
  if (vector >= 0 && axis >= 0) {
    PresetKind kind = PRESET_BLOCK_SHAPE + vector;
    if (kind == PRESET_BLOCK) decoder->program->kernel.block_axes |= (uint8_t)(1 << axis);
    return preset_register(decoder, kind, TYPE_U32, axis);
  }

  if (word_position(stem, "%clock %clock64 %globaltimer %globaltimer_lo") >= 0)
    return read_clock(decoder);
  if (word_position(stem, "%clock_hi %globaltimer_hi") >= 0)
    return emit_32(decoder, "high.b64", read_clock(decoder), NO_REGISTER);
  if (word_position(stem, "%reserved_smem_offset_1") >= 0)
    return constant_32(decoder, decoder->reserved_shared);
  if (word_position(stem, "%total_smem_size") >= 0)
    return preset_register(decoder, PRESET_DYNAMIC_SHARED_BYTES, TYPE_U32,
                           decoder->program->kernel.dynamic_shared_offset);

  if (strstr(name, "cluster"))
    decoder_reject(decoder, "thread block clusters (%s)", name);
  else
    decoder_reject(decoder, "the name %s", name);
  return new_scratch(decoder, false);
}
