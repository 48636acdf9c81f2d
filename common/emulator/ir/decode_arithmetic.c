// Decodes the instructions that only compute: arithmetic, moves and address conversions.
#include <string.h>

#include "common/emulator/ir/decoder.h"

// setp with two results, and instructions that set the carry, become two instructions. The second
// result waits in a scratch register, because the first must still see the old value.
static void emit_with_second_output(Decoder *decoder, Instruction first, Register second_result) {
  if (decoder->guard) decoder->guard = emit_32(decoder, "mov.pred", decoder->guard, NO_REGISTER);
  Instruction second = first;
  second.compute = NULL;
  second.operation.second_output = true;
  second.outputs[0] = new_scratch(decoder, false);
  emit(decoder, second);
  emit(decoder, first);
  emit_move(decoder, second_result, second.outputs[0]);
}

static bool decode_object_address(Decoder *decoder) {
  const PtxInstruction *source = decoder->source;
  if (source->operand_count != 3 || strcmp(source->opcode, "add.u64") != 0) return false;
  Register address = address_in_frame(decoder, source->operands[1], source->operands[2]->value);
  if (address) emit_move(decoder, write_at(decoder, 0, TYPE_U64), address);
  return address;
}

// bfi has one input too many for a LaneFunction, but its position and length are mostly constant.
static bool decode_fixed_insertion(Decoder *decoder, const Instruction *bfi) {
  Preset position = decoder->registers[bfi->inputs[2]].preset,
         length = decoder->registers[bfi->inputs[3]].preset;
  if (position.kind != PRESET_CONSTANT || length.kind != PRESET_CONSTANT) return false;
  uint64_t field =
      bits_insert(&bfi->operation, (uint64_t[]){UINT64_MAX, 0, position.value, length.value});
  Register amount = constant_32(decoder, position.value & 0xFF);
  if (is_wide(decoder, bfi->outputs[0])) {
    Register moved = emit_64(decoder, "shl.b64", bfi->inputs[0], amount);
    emit_into(decoder, bfi->outputs[0], "merge.b64", moved, bfi->inputs[1],
              constant_64(decoder, field));
  } else {
    Register moved = emit_32(decoder, "shl.b32", bfi->inputs[0], amount);
    emit_into(decoder, bfi->outputs[0], "merge.b32", moved, bfi->inputs[1],
              constant_32(decoder, field));
  }
  return true;
}

static InputWatch watch_for(const Decoder *decoder, const Instruction *instruction) {
  Evaluator *evaluate = instruction->operation.evaluate;
  Preset second = decoder->registers[instruction->inputs[1]].preset;
  if (evaluate == integer_divide || evaluate == integer_remainder)
    return second.kind == PRESET_CONSTANT && second.value ? INPUTS_UNWATCHED : INPUTS_HAVE_DIVISOR;
  bool is_bitwise = evaluate == bits_and || evaluate == bits_or || evaluate == bits_shift_left ||
                    evaluate == bits_shift_right;
  return is_bitwise ? INPUTS_ARE_BITS : INPUTS_UNWATCHED;
}

static bool rounds_to_word(const Decoder *decoder, const Instruction *instruction) {
  Preset mask = decoder->registers[instruction->inputs[1]].preset;
  return instruction->operation.evaluate == bits_and && mask.kind == PRESET_CONSTANT &&
         mask.value == ~UINT64_C(3);
}

void decode_arithmetic(Decoder *decoder) {
  if (decode_object_address(decoder)) return;
  const char *opcode = decoder->source->opcode;
  Instruction instruction = {.compute = (LaneFunction *)name_table_find(
                                 &decoder->module->lane_functions, name_of(opcode), 0)};
  Operation *operation = &instruction.operation;
  if (!operation_parse(&decoder->opcode, operation)) {
    decoder_reject(decoder, "the instruction %s", opcode);
    return;
  }
  uint32_t written_inputs = operation->input_count - operation->takes_carry;
  expect_operands(decoder, 1 + written_inputs, 1 + written_inputs);
  instruction.input_count = operation->input_count;
  for (uint32_t i = 0; i < operation->input_count; i++)
    instruction.inputs[i] =
        i < written_inputs ? read_at(decoder, 1 + i, operation->inputs[i]) : decoder->carry;
  write_with_predicate(decoder, &instruction, operation->output);

  instruction.variant = watch_for(decoder, &instruction);
  decoder->registers[instruction.outputs[0]].is_rounded = rounds_to_word(decoder, &instruction);

  Site *site = current_site(decoder);
  site->flops = operation->flops;
  if (operation->evaluate == select_by_predicate) site->flow = FLOW_SELECT;
  if (operation->evaluate == bits_move) site->flow = FLOW_MOVE;

  Register second_result =
      operation_has(operation, MODIFIER_CC) ? decoder->carry : instruction.outputs[1];
  if (instruction.output_count == 2 && operation->evaluate != compare_to_predicate)
    decoder_reject_form(decoder);
  instruction.output_count = 1;
  instruction.outputs[1] = NO_REGISTER;
  if (second_result)
    emit_with_second_output(decoder, instruction, second_result);
  else if (operation->evaluate != bits_insert || !decode_fixed_insertion(decoder, &instruction))
    emit(decoder, instruction);
}

static PtxType bits_type(unsigned bits) {
  return bits == 8 ? TYPE_B8 : bits == 16 ? TYPE_B16 : bits == 32 ? TYPE_B32 : TYPE_B64;
}

// Joins `count` elements of a vector, from `first` on, into a value of `bits` bits.
static Register pack(Decoder *decoder, const PtxOperand *vector, uint32_t first, uint32_t count,
                     unsigned bits) {
  if (count == 1) return read_operand(decoder, vector->items[first], bits_type(bits));
  Register low = pack(decoder, vector, first, count / 2, bits / 2);
  Register high = pack(decoder, vector, first + count / 2, count / 2, bits / 2);
  if (bits == 64) return emit_64(decoder, "pack.b64", low, high);
  if (bits == 32) return emit_32(decoder, "pack.b32", low, high);
  Register both = new_scratch(decoder, false);
  emit_into(decoder, both, "prmt.b32", low, high, constant_32(decoder, 0x40));
  return both;
}

static void unpack(Decoder *decoder, const PtxOperand *vector, PtxType type) {
  unsigned bits = type_bits(type) / vector->count;
  Register whole = read_at(decoder, 1, type), words[2] = {whole, whole};
  if (is_wide(decoder, whole)) {
    words[0] = emit_32(decoder, "cvt.u32.u64", whole, NO_REGISTER);
    words[1] = emit_32(decoder, "high.b64", whole, NO_REGISTER);
  }
  for (uint32_t i = 0; i < vector->count; i++)
    emit_into(decoder, write_operand(decoder, vector->items[i], bits_type(bits)), "shr.u32",
              words[i * bits >= 32], constant_32(decoder, i * bits % 32), NO_REGISTER);
}

void decode_move(Decoder *decoder) {
  const PtxOperand *to = operand_at(decoder, 0), *from = operand_at(decoder, 1);
  const PtxOperand *vector = to->kind == OPERAND_VECTOR ? to : from;
  if (vector->kind != OPERAND_VECTOR) {
    decode_arithmetic(decoder);
    return;
  }
  PtxType type = decoder->opcode.types[0];
  expect_operands(decoder, 2, 2);
  if ((vector->count != 2 && vector->count != 4) || type_bytes(type) < vector->count ||
      type == TYPE_B128) {
    decoder_reject_form(decoder);
  } else if (vector == to) {
    unpack(decoder, vector, type);
  } else {
    Register packed = pack(decoder, vector, 0, vector->count, type_bits(type));
    emit_move(decoder, write_at(decoder, 0, type), packed);
  }
}

void decode_convert_address(Decoder *decoder) {
  bool from_generic = opcode_take(&decoder->opcode, "to");
  uint64_t window = window_of(take_space(decoder));
  expect_operands(decoder, 2, 2);
  if (decoder->opcode.types[0] != TYPE_U64) decoder_reject_form(decoder);
  current_site(decoder)->flow = FLOW_MOVE;
  Register address = read_at(decoder, 1, TYPE_U64), result = write_at(decoder, 0, TYPE_U64);
  decoder->registers[result].is_rounded = decoder->registers[address].is_rounded;
  if (window)
    emit_into(decoder, result, "add.u64", address,
              constant_64(decoder, from_generic ? -window : window), NO_REGISTER);
  else
    emit_move(decoder, result, address);
}

void decode_is_space(Decoder *decoder) {
  Space space = take_space(decoder);
  expect_operands(decoder, 2, 2);
  if (space == SPACE_CONSTANT)
    decoder_reject(decoder, "asking whether an address is in constant memory");
  Register address = read_at(decoder, 1, TYPE_U64), result = write_at(decoder, 0, TYPE_PRED);
  // Global memory is all that is not in the shared or the local window, or between them.
  bool is_global = space == SPACE_GLOBAL;
  uint64_t start = is_global ? SHARED_WINDOW : window_of(space);
  uint64_t bytes = (is_global ? LOCAL_WINDOW - SHARED_WINDOW : 0) + (UINT64_C(1) << 32);
  Register offset = emit_64(decoder, "sub.u64", address, constant_64(decoder, start));
  emit_into(decoder, result, is_global ? "setp.ge.u64" : "setp.lt.u64", offset,
            constant_64(decoder, bytes), NO_REGISTER);
}
