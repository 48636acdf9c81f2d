// Sorts a function's basic blocks so that divergent lanes meet again, and finds the loops that
// poll.
//
// A warp always runs its lowest basic block. So every basic block must come after all that lead to
// it, but for the way back to the top of a loop, and a loop's basic blocks must come before those
// it exits to.
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/emulator/ir/decoder.h"

#define UNREACHED UINT32_MAX

// Past this much work, loops are left as they lie. That costs only convergence.
enum { MAX_GATHERING_STEPS = 1 << 26, MAX_TAINT_PASSES = 16 };

size_t successor_count(const BasicBlock *basic_block) {
  switch (basic_block->ending) {
  case END_BRANCH: return 2;
  case END_SWITCH: return basic_block->target_count;
  case END_RETURN:
  case END_EXIT: return 0;
  default: return 1;
  }
}

uint32_t *successor(BasicBlock *basic_block, size_t index) {
  if (basic_block->ending == END_SWITCH) return &basic_block->targets[index];
  return basic_block->ending == END_BRANCH && index == 0 ? &basic_block->target
                                                         : &basic_block->next;
}

// While a function is sorted, its basic blocks are numbered from 0, which is its entry.
typedef struct {
  BasicBlock *basic_blocks;
  uint32_t count, reached;
  uint32_t *order, *position; // each other's inverse
} FlowGraph;

static void shift_numbers(BasicBlock *basic_blocks, size_t count, uint32_t amount) {
  for (size_t i = 0; i < count; i++)
    for (size_t j = 0; j < successor_count(&basic_blocks[i]); j++)
      *successor(&basic_blocks[i], j) += amount;
}

static void graph_free(FlowGraph *graph) {
  free(graph->order);
  free(graph->position);
}

// Reverse postorder of a depth-first search.
static FlowGraph sort_graph(BasicBlock *basic_blocks, uint32_t count) {
  FlowGraph graph = {basic_blocks, count, 0, allocate(count, sizeof(uint32_t)),
                     allocate(count, sizeof(uint32_t))};
  uint32_t *path = allocate(count, sizeof *path),
           *edges_tried = allocate(count, sizeof *edges_tried);
  uint32_t depth = 1, finished = count;
  for (uint32_t i = 1; i < count; i++) graph.position[i] = UNREACHED;
  while (depth) {
    uint32_t node = path[depth - 1];
    if (edges_tried[node] == successor_count(&basic_blocks[node])) {
      graph.order[--finished] = node;
      depth--;
      continue;
    }
    uint32_t next = *successor(&basic_blocks[node], edges_tried[node]++);
    if (graph.position[next] != UNREACHED) continue;
    graph.position[next] = 0;
    path[depth++] = next;
  }
  graph.reached = count - finished;
  memmove(graph.order, graph.order + finished, graph.reached * sizeof *graph.order);
  for (uint32_t i = 0; i < graph.reached; i++) graph.position[graph.order[i]] = i;
  free(path);
  free(edges_tried);
  return graph;
}

// Lanes that take different ways back to the top of a loop wait for each other in its END_LOOP
// basic block. Fills `loop_end` for the basic blocks that are the top of one.
static void add_loop_ends(Decoder *decoder, uint32_t first, uint32_t *loop_end) {
  Program *program = decoder->program;
  FlowGraph graph =
      sort_graph(program->basic_blocks + first, (uint32_t)program->basic_block_count - first);
  for (uint32_t i = 0; i < graph.reached; i++) {
    uint32_t from = first + graph.order[i];
    for (size_t j = 0; j < successor_count(&program->basic_blocks[from]); j++) {
      uint32_t top = *successor(&program->basic_blocks[from], j);
      if (graph.position[top] > i) continue;
      if (!loop_end[top]) {
        uint32_t added = new_basic_block(decoder);
        BasicBlock *end = &program->basic_blocks[added];
        end->ending = END_LOOP;
        end->next = top;
        end->first_site =
            program->basic_blocks[from].first_site + program->basic_blocks[from].site_count - 1;
        loop_end[top] = added - first;
      }
      *successor(&program->basic_blocks[from], j) = loop_end[top];
    }
  }
  graph_free(&graph);
}

typedef struct {
  uint32_t *nodes;
  size_t count;
} NodeList;

static NodeList *find_predecessors(const FlowGraph *graph) {
  NodeList *lists = allocate(graph->count, sizeof *lists);
  for (uint32_t i = 0; i < graph->reached; i++) {
    BasicBlock *basic_block = &graph->basic_blocks[graph->order[i]];
    for (size_t j = 0; j < successor_count(basic_block); j++) {
      NodeList *list = &lists[*successor(basic_block, j)];
      *APPEND(list->nodes, list->count) = graph->order[i];
    }
  }
  return lists;
}

// Moves the loop's basic blocks, those from which its end can be reached, up to its top. Returns
// the work done.
static size_t gather_loop(FlowGraph *graph, const NodeList *predecessors, uint32_t end,
                          uint32_t *member_of, uint32_t *pending) {
  uint32_t top = graph->basic_blocks[end].next, start = graph->position[top], last = start,
           count = 0;
  size_t work = 0;
  member_of[top] = member_of[end] = end;
  pending[count++] = end;
  while (count) {
    uint32_t node = pending[--count];
    if (graph->position[node] > last) last = graph->position[node];
    for (size_t i = 0; i < predecessors[node].count; i++, work++) {
      uint32_t before = predecessors[node].nodes[i];
      if (member_of[before] == end || graph->position[before] < start) continue;
      member_of[before] = end;
      pending[count++] = before;
    }
  }
  uint32_t kept = start;
  for (uint32_t i = start; i <= last; i++) {
    if (member_of[graph->order[i]] == end)
      graph->order[kept++] = graph->order[i];
    else
      pending[count++] = graph->order[i];
  }
  memcpy(graph->order + kept, pending, count * sizeof *pending);
  for (uint32_t i = start; i <= last; i++) graph->position[graph->order[i]] = i;
  return work + last - start;
}

static void gather_loops(FlowGraph *graph, const uint32_t *loop_end) {
  NodeList *predecessors = find_predecessors(graph);
  uint32_t *member_of = allocate(graph->count, sizeof *member_of),
           *pending = allocate(graph->count, sizeof *pending);
  size_t work = 0;
  for (uint32_t i = 0; i < graph->reached && work < MAX_GATHERING_STEPS; i++)
    if (loop_end[graph->order[i]])
      work += gather_loop(graph, predecessors, loop_end[graph->order[i]], member_of, pending);
  for (uint32_t i = 0; i < graph->count; i++) free(predecessors[i].nodes);
  free(predecessors);
  free(member_of);
  free(pending);
}

void order_basic_blocks(Decoder *decoder, uint32_t first) {
  Program *program = decoder->program;
  size_t count = program->basic_block_count - first;
  shift_numbers(program->basic_blocks + first, count, -first);
  uint32_t *loop_end = allocate(2 * count, sizeof *loop_end);
  add_loop_ends(decoder, first, loop_end);
  FlowGraph graph =
      sort_graph(program->basic_blocks + first, (uint32_t)program->basic_block_count - first);
  gather_loops(&graph, loop_end);

  BasicBlock *sorted = allocate(graph.reached, sizeof *sorted);
  for (uint32_t i = 0; i < graph.reached; i++) {
    sorted[i] = graph.basic_blocks[graph.order[i]];
    for (size_t j = 0; j < successor_count(&sorted[i]); j++)
      *successor(&sorted[i], j) = first + graph.position[*successor(&sorted[i], j)];
  }
  memcpy(graph.basic_blocks, sorted, graph.reached * sizeof *sorted);
  program->basic_block_count = first + graph.reached;
  free(sorted);
  free(loop_end);
  graph_free(&graph);
}

static bool observes_others(const Program *program, const Instruction *instruction) {
  return instruction->action == ACTION_ATOMIC ||
         (instruction->action == ACTION_LOAD &&
          program->sites[instruction->site].ordering != ORDER_WEAK);
}

// Marks what an instruction computes from another thread's writes. Register 0 stands for all of
// local memory.
static bool spread_taint(const Program *program, const Instruction *instruction, bool *tainted) {
  Space space = program->sites[instruction->site].space;
  bool may_be_local = space == SPACE_LOCAL || space == SPACE_GENERIC, changed = false;
  bool taints = observes_others(program, instruction) ||
                (instruction->action == ACTION_LOAD && may_be_local && tainted[NO_REGISTER]);
  for (size_t i = 0; i < instruction->input_count; i++) taints |= tainted[instruction->inputs[i]];
  size_t count =
      instruction->action == ACTION_STORE && may_be_local ? 1 : instruction->output_count;
  for (size_t i = 0; taints && i < count; i++) {
    changed |= !tainted[instruction->outputs[i]];
    tainted[instruction->outputs[i]] = true;
  }
  return changed;
}

// A loop polls if it reads what other threads write, or calls something that may, and branches on
// such a value.
void find_polling_loops(Decoder *decoder) {
  Program *program = decoder->program;
  bool *tainted = allocate(decoder->register_count, sizeof *tainted), changed = true;
  for (int pass = 0; changed && pass < MAX_TAINT_PASSES; pass++) {
    changed = false;
    for (size_t i = 0; i < program->instruction_count; i++)
      changed |= spread_taint(program, &program->instructions[i], tainted);
  }
  int64_t last_read = -1, last_branch = -1;
  for (uint32_t i = 0; i < program->basic_block_count; i++) {
    BasicBlock *basic_block = &program->basic_blocks[i];
    for (uint32_t j = 0; j < basic_block->count; j++)
      if (observes_others(program, &program->instructions[basic_block->first + j])) last_read = i;
    if (basic_block->ending == END_CALL) last_read = i;
    if (basic_block->ending == END_BRANCH &&
        tainted[basic_block_operands(program, basic_block)->guard])
      last_branch = i;
    basic_block->polls = basic_block->ending == END_LOOP && last_read >= basic_block->next &&
                         last_branch >= basic_block->next;
    program->kernel.polls |= basic_block->polls;
  }
  free(tainted);
}
