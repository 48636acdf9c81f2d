// Decodes branches, barriers and the instructions that a warp's lanes run together.
#include "common/emulator/ir/decoder.h"

static uint32_t basic_block_of_label(Decoder *decoder, const PtxOperand *label) {
  if (ptx_names(label, SYMBOL_LABEL)) return decoder->basic_block_at[label->symbol->position];
  decoder_reject_form(decoder);
  return decoder->basic_block;
}

void decode_branch(Decoder *decoder) {
  opcode_take(&decoder->opcode, "uni");
  expect_operands(decoder, 1, 1);
  uint32_t target = basic_block_of_label(decoder, operand_at(decoder, 0));
  Site *site = current_site(decoder);
  site->flow = FLOW_BRANCH;
  site->target = target; // becomes a site once the whole function is decoded
  Instruction condition = {.guard = decoder->guard, .guard_negated = decoder->guard_negated};
  if (decoder->guard)
    end_basic_block(decoder, END_BRANCH, &condition)->target = target;
  else
    end_basic_block(decoder, END_JUMP, NULL)->next = target;
}

void decode_switch(Decoder *decoder) {
  while (opcode_take(&decoder->opcode, "idx uni")) continue;
  const PtxOperand *list = operand_at(decoder, 1);
  if (!ptx_names(list, SYMBOL_TARGET_LIST) || !list->symbol->targets) {
    decoder_reject_form(decoder);
    return;
  }
  const PtxOperand *labels = list->symbol->targets;
  uint32_t *targets = arena_allocate(&decoder->module->ptx->arena, labels->count * sizeof *targets);
  for (uint32_t i = 0; i < labels->count; i++)
    targets[i] = basic_block_of_label(decoder, labels->items[i]);
  Instruction index = {.inputs = {read_at(decoder, 0, TYPE_U32)}, .input_count = 1};
  BasicBlock *basic_block = end_basic_block(decoder, END_SWITCH, &index);
  basic_block->targets = targets;
  basic_block->target_count = labels->count;
}

void decode_exit(Decoder *decoder) { end_basic_block(decoder, END_EXIT, NULL); }

void decode_trap(Decoder *decoder) {
  emit_fault(decoder, FAULT_TRAP, "the kernel aborted itself with a trap instruction");
}

void decode_sleep(Decoder *decoder) {
  emit(decoder, (Instruction){.action = ACTION_SLEEP,
                              .inputs = {read_at(decoder, 0, TYPE_U32)},
                              .input_count = 1});
}

void decode_active_mask(Decoder *decoder) {
  emit(decoder, (Instruction){.action = ACTION_ACTIVE_MASK,
                              .outputs = {write_at(decoder, 0, TYPE_B32)},
                              .output_count = 1});
}

// The member mask is always the last operand, after `value_count` others.
static void end_with_collective(Decoder *decoder, Instruction collective, PtxType type,
                                uint32_t value_count) {
  uint32_t first = collective.output_count ? 1 : 0;
  expect_operands(decoder, first + value_count + 1, first + value_count + 1);
  for (uint32_t i = 0; i < value_count; i++)
    collective.inputs[1 + i] = read_at(decoder, first + i, i ? TYPE_U32 : type);
  collective.inputs[0] = read_at(decoder, first + value_count, TYPE_B32);
  collective.input_count = (uint8_t)(1 + value_count);
  Site *site = current_site(decoder);
  bool only_syncs = collective.variant == COLLECTIVE_SYNC;
  site->kind = only_syncs ? SITE_WARP_SYNC : SITE_WARP_DATA;
  site->flow = collective.variant <= COLLECTIVE_SHUFFLE_INDEX ? FLOW_SHUFFLE : FLOW_COLLECTIVE;
  end_basic_block(decoder, END_COLLECTIVE, &collective);
}

// Starts a collective whose kind is `first` plus the position of its mode among `modes`.
static Instruction begin_collective(Decoder *decoder, Collective first, const char *modes) {
  if (!opcode_take(&decoder->opcode, "sync"))
    decoder_reject(decoder, "warp instructions without _sync, as before Volta (%s)",
                   decoder->source->opcode);
  int mode = opcode_take_one_of(&decoder->opcode, modes);
  if (mode < 0 && *modes) decoder_reject_form(decoder);
  Instruction collective = {.variant = (uint8_t)(first + (mode < 0 ? 0 : mode))};
  write_with_predicate(decoder, &collective, TYPE_B32);
  return collective;
}

void decode_shuffle(Decoder *decoder) {
  end_with_collective(decoder, begin_collective(decoder, COLLECTIVE_SHUFFLE_UP, "up down bfly idx"),
                      TYPE_B32, 3);
}

void decode_vote(Decoder *decoder) {
  end_with_collective(decoder, begin_collective(decoder, COLLECTIVE_VOTE_ALL, "all any uni ballot"),
                      TYPE_PRED, 1);
}

void decode_match(Decoder *decoder) {
  end_with_collective(decoder, begin_collective(decoder, COLLECTIVE_MATCH_ANY, "any all"),
                      decoder->opcode.types[0], 1);
}

void decode_elect(Decoder *decoder) {
  end_with_collective(decoder, begin_collective(decoder, COLLECTIVE_ELECT, ""), TYPE_B32, 0);
}

void decode_reduce(Decoder *decoder) {
  static Evaluator *const combiners[] = {integer_add, integer_minimum, integer_maximum,
                                         bits_and,    bits_or,         bits_xor};
  PtxType type = decoder->opcode.types[0];
  int combiner = opcode_take_one_of(&decoder->opcode, "add min max and or xor");
  if (combiner < 0 || !type_is_integer(type)) {
    decoder_reject(decoder, "the instruction %s", decoder->source->opcode);
    return;
  }
  Instruction collective = begin_collective(decoder, COLLECTIVE_REDUCE, "");
  collective.operation = (Operation){.evaluate = combiners[combiner],
                                     .type = type,
                                     .output = type,
                                     .inputs = {type, type},
                                     .input_count = 2};
  end_with_collective(decoder, collective, type, 1);
}

void decode_barrier(Decoder *decoder) {
  Opcode *opcode = &decoder->opcode;
  if (opcode_take(opcode, "cluster"))
    decoder_reject(decoder, "thread block clusters (%s)", decoder->source->opcode);
  if (opcode_take(opcode, "warp")) {
    opcode_take(opcode, "sync");
    end_with_collective(decoder, (Instruction){.variant = COLLECTIVE_SYNC}, TYPE_B32, 0);
    return;
  }
  while (opcode_take(opcode, "cta red")) continue;
  int kind = opcode_take_one_of(opcode, "popc and or sync arrive");
  if (kind < 0) decoder_reject_form(decoder);
  Site *site = current_site(decoder);
  site->kind = SITE_BARRIER;
  site->is_aligned = opcode_take(opcode, "aligned") || opcode_is(opcode, "bar");

  // A reduction has a result before the barrier's number and a predicate after everything.
  uint32_t reduces = kind < BARRIER_SYNC, fewest = 1 + 2 * reduces;
  expect_operands(decoder, fewest, fewest + 1);
  Instruction barrier = {.variant = (uint8_t)kind,
                         .input_count = (uint8_t)(2 + reduces),
                         .output_count = (uint8_t)reduces};
  barrier.inputs[0] = read_at(decoder, reduces, TYPE_U32);
  barrier.inputs[1] = decoder->source->operand_count > fewest
                          ? read_at(decoder, reduces + 1, TYPE_U32)
                          : constant_32(decoder, 0);
  if (reduces) {
    site->flow = FLOW_COLLECTIVE;
    barrier.inputs[2] = read_at(decoder, decoder->source->operand_count - 1, TYPE_PRED);
    barrier.outputs[0] = write_at(decoder, 0, TYPE_U32);
  }
  end_basic_block(decoder, END_BARRIER, &barrier);
}
