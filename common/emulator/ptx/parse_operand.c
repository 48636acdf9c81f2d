// Reads operands: names, literals, constant expressions, and lists of those.
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/emulator/ptx/parser.h"

enum { WARP_SIZE = 32 };

// From the loosest binding to the tightest. A shift is written with its sign twice.
static const char *const binary_operators[] = {"|", "^", "&", "<>", "+-", "*/"};
enum { ADDITIVE_LEVEL = 4 };

static PtxOperand *new_operand(PtxParser *parser, PtxOperand contents) {
  return arena_copy(&parser->module->arena, &contents, sizeof contents);
}

static uint64_t parse_expression(PtxParser *parser, size_t level, int depth);

static uint64_t parse_factor(PtxParser *parser, int depth) {
  Lexer *lexer = &parser->lexer;
  if (depth > MAX_NESTING) lexer_fail(lexer, "an expression nests more than %d deep", MAX_NESTING);
  if (lexer_accept(lexer, "-")) return -parse_factor(parser, depth + 1);
  if (lexer_accept(lexer, "+")) return parse_factor(parser, depth + 1);
  if (lexer_accept(lexer, "~")) return ~parse_factor(parser, depth + 1);
  if (lexer_accept(lexer, "WARP_SZ")) return WARP_SIZE;
  if (!lexer_accept(lexer, "(")) return lexer_expect_kind(lexer, TOKEN_INTEGER, "an operand").value;
  uint64_t value = parse_expression(parser, 0, depth + 1);
  lexer_expect(lexer, ")");
  return value;
}

static uint64_t apply(char sign, uint64_t left, uint64_t right) {
  switch (sign) {
  case '|': return left | right;
  case '^': return left ^ right;
  case '&': return left & right;
  case '<': return left << (right & 63);
  case '>': return (uint64_t)((int64_t)left >> (right & 63));
  case '+': return left + right;
  case '-': return left - right;
  case '*': return left * right;
  default: return right ? (uint64_t)((__int128)(int64_t)left / (int64_t)right) : 0;
  }
}

static uint64_t parse_expression(PtxParser *parser, size_t level, int depth) {
  if (level == COUNT_OF(binary_operators)) return parse_factor(parser, depth);
  Lexer *lexer = &parser->lexer;
  uint64_t value = parse_expression(parser, level + 1, depth);
  while (lexer->token.kind == TOKEN_SIGN && *lexer->token.text.start &&
         strchr(binary_operators[level], *lexer->token.text.start)) {
    char sign = *lexer_take(lexer).text.start;
    if (sign == '<' || sign == '>') lexer_expect(lexer, (char[]){sign, 0});
    value = apply(sign, value, parse_expression(parser, level + 1, depth));
  }
  return value;
}

static PtxOperand *parse_literal(PtxParser *parser) {
  Lexer *lexer = &parser->lexer;
  Lexer before_sign = *lexer;
  bool is_negative = lexer_accept(lexer, "-");
  if (lexer->token.kind == TOKEN_F32 || lexer->token.kind == TOKEN_F64) {
    Token token = lexer_take(lexer);
    bool is_f32 = token.kind == TOKEN_F32;
    uint64_t sign = (uint64_t)is_negative << (is_f32 ? 31 : 63);
    return new_operand(parser, (PtxOperand){.kind = is_f32 ? OPERAND_F32 : OPERAND_F64,
                                            .value = token.value ^ sign});
  }
  if (!lexer->failed) *lexer = before_sign;
  return new_operand(
      parser, (PtxOperand){.kind = OPERAND_INTEGER, .value = parse_expression(parser, 0, 0)});
}

static PtxOperand *parse_scalar(PtxParser *parser) {
  Lexer *lexer = &parser->lexer;
  bool negated = lexer_accept(lexer, "!");
  PtxOperand *operand;
  if (lexer->token.kind != TOKEN_WORD || lexer_sees(lexer, "WARP_SZ")) {
    operand = parse_literal(parser);
  } else {
    operand = parser_refer(parser, lexer_take(lexer).text);
    if (lexer_sees(lexer, "+") || lexer_sees(lexer, "-"))
      operand->value = parse_expression(parser, ADDITIVE_LEVEL, 0);
  }
  operand->negated = negated;
  return operand;
}

static PtxOperand *parse_nested(PtxParser *parser, int depth);

static PtxOperand *parse_list(PtxParser *parser, OperandKind kind, const char *closer, int depth) {
  Lexer *lexer = &parser->lexer;
  PtxOperand **items = NULL;
  uint32_t count = 0;
  if (depth > MAX_NESTING) lexer_fail(lexer, "operands nest more than %d deep", MAX_NESTING);
  while (lexer_before(lexer, closer)) {
    if (count) lexer_expect(lexer, ",");
    if (count == MAX_LIST_ITEMS) lexer_fail(lexer, "a list has more than %d items", MAX_LIST_ITEMS);
    PtxOperand *item = parse_nested(parser, depth + 1);
    *APPEND(items, count) = item;
  }
  PtxOperand *list = new_operand(parser, (PtxOperand){.kind = kind, .count = count});
  list->items = arena_copy(&parser->module->arena, items, count * sizeof *items);
  free(items);
  return list;
}

// A parenthesis opens a call's arguments, unless a constant expression follows.
static bool accept_arguments(Lexer *lexer) {
  Lexer before = *lexer;
  if (!lexer_accept(lexer, "(")) return false;
  if (lexer->token.kind == TOKEN_WORD || lexer_sees(lexer, ")") || lexer->failed) return true;
  *lexer = before;
  return false;
}

static PtxOperand *parse_nested(PtxParser *parser, int depth) {
  Lexer *lexer = &parser->lexer;
  if (accept_arguments(lexer)) return parse_list(parser, OPERAND_ARGUMENTS, ")", depth);
  if (lexer_accept(lexer, "[")) return parse_list(parser, OPERAND_ADDRESS, "]", depth);
  PtxOperand *first = lexer_accept(lexer, "{") ? parse_list(parser, OPERAND_VECTOR, "}", depth)
                                               : parse_scalar(parser);
  if (!lexer_accept(lexer, "|")) return first;
  PtxOperand *both[] = {first, parse_scalar(parser)};
  PtxOperand **items = arena_copy(&parser->module->arena, both, sizeof both);
  return new_operand(parser, (PtxOperand){.kind = OPERAND_PAIR, .count = 2, .items = items});
}

PtxOperand *parse_operand(PtxParser *parser) { return parse_nested(parser, 0); }

PtxOperand *parse_operands_until(PtxParser *parser, const char *closer) {
  return parse_list(parser, OPERAND_ARGUMENTS, closer, 0);
}

uint64_t ptx_literal_bits(const PtxOperand *literal, PtxType type) {
  union {
    uint64_t bits;
    double f64;
    float f32;
  } from = {.bits = literal->value}, to = {0};
  if (type == TYPE_PRED) return (literal->value != 0) != literal->negated;
  if (type == TYPE_F32 && literal->kind == OPERAND_F64)
    to.f32 = (float)from.f64;
  else if (type == TYPE_F64 && literal->kind == OPERAND_F32)
    to.f64 = from.f32;
  else
    to = from;
  return to.bits;
}
