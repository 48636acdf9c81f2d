// Declares and finds names. PTX's scopes nest, and a label may be used before it is declared.
#include <ctype.h>

#include "common/base/memory.h"
#include "common/emulator/ptx/parser.h"

enum { MAX_REGISTER_DIGITS = 9 };

static uint32_t current_scope(const PtxParser *parser) {
  return parser->scopes[parser->scope_depth ? parser->scope_depth - 1 : 0].number;
}

void parser_open_scope(PtxParser *parser) {
  if (parser->scope_depth == MAX_NESTING) {
    lexer_fail(&parser->lexer, "braces nest more than %d deep", MAX_NESTING);
    return;
  }
  parser->scopes[parser->scope_depth++] = (ParserScope){
      .number = parser->scopes_opened++, .first_unresolved = parser->unresolved_count};
}

void parser_close_scope(PtxParser *parser) {
  if (parser->lexer.failed) return;
  ParserScope scope = parser->scopes[--parser->scope_depth];
  size_t kept = scope.first_unresolved;
  for (size_t i = kept; i < parser->unresolved_count; i++) {
    PtxOperand *operand = parser->unresolved[i];
    operand->symbol = name_table_find(&parser->symbols, name_of(operand->name), scope.number);
    if (operand->symbol)
      operand->kind = OPERAND_SYMBOL;
    else
      parser->unresolved[kept++] = operand;
  }
  parser->unresolved_count = kept;
}

static PtxSymbol *declare_in(PtxParser *parser, uint32_t scope, Name name, SymbolKind kind) {
  PtxModule *module = parser->module;
  PtxSymbol *symbol = arena_allocate(&module->arena, sizeof *symbol);
  symbol->name = arena_string(&module->arena, name.start, name.length);
  symbol->kind = kind;
  symbol->id = module->symbol_count++;
  name_table_set(&parser->symbols, name, scope, symbol);
  return symbol;
}

PtxSymbol *parser_declare(PtxParser *parser, Name name, SymbolKind kind) {
  return declare_in(parser, current_scope(parser), name, kind);
}

void parser_declare_range(PtxParser *parser, PtxSymbol *prefix, uint64_t count) {
  PtxSymbol *range = arena_copy(&parser->module->arena, prefix, sizeof *prefix);
  range->size = count;
  name_table_set(&parser->register_ranges, name_of(range->name), current_scope(parser), range);
}

// `.reg .b32 %r<9>` declares %r0 to %r8. Each gets its symbol when it is first used.
static PtxSymbol *find_in_range(PtxParser *parser, Name name, uint32_t scope) {
  Name prefix = name;
  uint64_t number = 0, weight = 1;
  for (int digits = 0; digits < MAX_REGISTER_DIGITS && prefix.length; digits++, weight *= 10) {
    unsigned char last = (unsigned char)prefix.start[--prefix.length];
    if (!isdigit(last)) break;
    number += weight * (uint64_t)(last - '0');
    const PtxSymbol *range = name_table_find(&parser->register_ranges, prefix, scope);
    if (!range || number >= range->size) continue;
    PtxSymbol *symbol = declare_in(parser, scope, name, SYMBOL_REGISTER);
    symbol->type = range->type;
    symbol->size = type_bytes(range->type);
    return symbol;
  }
  return NULL;
}

PtxSymbol *parser_find(PtxParser *parser, Name name) {
  for (size_t depth = parser->scope_depth; depth--;) {
    uint32_t scope = parser->scopes[depth].number;
    PtxSymbol *symbol = name_table_find(&parser->symbols, name, scope);
    if (!symbol) symbol = find_in_range(parser, name, scope);
    if (symbol) return symbol;
  }
  return NULL;
}

PtxOperand *parser_refer(PtxParser *parser, Name name) {
  Arena *arena = &parser->module->arena;
  PtxOperand *operand = arena_allocate(arena, sizeof *operand);
  PtxSymbol *symbol = parser_find(parser, name);
  // An inner scope may still declare a label of the same name.
  if (symbol && symbol->kind != SYMBOL_LABEL) {
    *operand = (PtxOperand){.kind = OPERAND_SYMBOL, .name = symbol->name, .symbol = symbol};
  } else {
    *operand =
        (PtxOperand){.kind = OPERAND_NAME, .name = arena_string(arena, name.start, name.length)};
    *APPEND(parser->unresolved, parser->unresolved_count) = operand;
  }
  return operand;
}
