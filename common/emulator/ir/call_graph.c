// Finds the functions that a kernel can reach, and which of them are recursive.
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/emulator/ir/decoder.h"

static void visit_operand(const PtxInstruction *instruction, const PtxOperand *operand,
                          OperandVisitor *visit, void *context) {
  visit(context, instruction, operand);
  for (uint32_t i = 0; i < operand->count; i++)
    visit_operand(instruction, operand->items[i], visit, context);
}

void visit_operands(const PtxFunction *function, OperandVisitor *visit, void *context) {
  for (size_t i = 0; i < function->instruction_count; i++) {
    const PtxInstruction *instruction = &function->instructions[i];
    for (uint32_t j = 0; j < instruction->operand_count; j++)
      visit_operand(instruction, instruction->operands[j], visit, context);
  }
}

const PtxOperand *call_target(const PtxInstruction *instruction) {
  if (!starts_with(instruction->opcode, "call")) return NULL;
  for (uint32_t i = 0; i < instruction->operand_count; i++)
    if (instruction->operands[i]->kind != OPERAND_ARGUMENTS) return instruction->operands[i];
  return NULL;
}

static bool is_callable(const PtxFunction *function) {
  return function->has_body && !function->is_kernel;
}

static void note_function_address(void *context, const PtxInstruction *instruction,
                                  const PtxOperand *operand) {
  Module *module = context;
  if (ptx_names(operand, SYMBOL_FUNCTION) && is_callable(operand->symbol->function) &&
      !(instruction && operand == call_target(instruction)))
    module->is_address_taken[operand->symbol->function->index] = true;
}

void mark_address_taken(Module *module) {
  const PtxModule *ptx = module->ptx;
  for (size_t i = 0; i < ptx->function_count; i++)
    visit_operands(ptx->functions[i], note_function_address, module);
  for (size_t i = 0; i < ptx->variable_count; i++)
    for (size_t j = 0; j < ptx->variables[i]->relocation_count; j++)
      note_function_address(module, NULL, ptx->variables[i]->relocations[j].target);
}

// Nodes are the module's functions, and one more that stands for any call through a pointer.
typedef struct {
  uint32_t *callees;
  size_t callee_count;
  uint32_t visited_in; // the number of the last search that came here
} Node;

typedef struct {
  Decoder *decoder;
  Node *nodes;
  uint32_t pointer_node, search, reached;
} CallGraph;

static void find_callees(CallGraph *graph, uint32_t index) {
  const Module *module = graph->decoder->module;
  Node *node = &graph->nodes[index];
  if (index == graph->pointer_node) {
    for (uint32_t i = 0; i < index; i++)
      if (module->is_address_taken[i]) *APPEND(node->callees, node->callee_count) = i;
    return;
  }
  const PtxFunction *function = module->ptx->functions[index];
  for (size_t i = 0; i < function->instruction_count; i++) {
    const PtxOperand *target = call_target(&function->instructions[i]);
    if (target && !ptx_names(target, SYMBOL_FUNCTION))
      *APPEND(node->callees, node->callee_count) = graph->pointer_node;
    else if (target && is_callable(target->symbol->function))
      *APPEND(node->callees, node->callee_count) = target->symbol->function->index;
  }
}

static void add_callees_then_self(CallGraph *graph, uint32_t index) {
  Decoder *decoder = graph->decoder;
  Node *node = &graph->nodes[index];
  if (node->visited_in == graph->search || decoder->failed) return;
  if (++graph->reached > MAX_FUNCTIONS)
    decoder_fail(decoder, "the kernel calls more than %d functions", MAX_FUNCTIONS);
  node->visited_in = graph->search;
  find_callees(graph, index);
  for (size_t i = 0; i < node->callee_count; i++) add_callees_then_self(graph, node->callees[i]);
  if (index == graph->pointer_node) return;

  Program *program = decoder->program;
  decoder->sources[program->function_count] = decoder->module->ptx->functions[index];
  *APPEND(program->functions, program->function_count) = (Function){
      .module_index = index, .is_address_taken = decoder->module->is_address_taken[index]};
  decoder->function_numbers[index] = (uint32_t)program->function_count;
}

static bool reaches(CallGraph *graph, uint32_t from, uint32_t to) {
  Node *node = &graph->nodes[from];
  if (node->visited_in == graph->search) return false;
  node->visited_in = graph->search;
  for (size_t i = 0; i < node->callee_count; i++)
    if (node->callees[i] == to || reaches(graph, node->callees[i], to)) return true;
  return false;
}

void find_functions(Decoder *decoder, const PtxFunction *kernel) {
  uint32_t count = (uint32_t)decoder->module->ptx->function_count;
  CallGraph graph = {.decoder = decoder,
                     .nodes = allocate(count + 1, sizeof(Node)),
                     .pointer_node = count,
                     .search = 1};
  add_callees_then_self(&graph, kernel->index);
  for (size_t i = 0; i < decoder->program->function_count && !decoder->failed; i++) {
    Function *function = &decoder->program->functions[i];
    graph.search++;
    function->is_recursive = reaches(&graph, function->module_index, function->module_index);
  }
  for (uint32_t i = 0; i <= count; i++) free(graph.nodes[i].callees);
  free(graph.nodes);
}
