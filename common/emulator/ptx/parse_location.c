// Reads .file and .loc, which tie instructions to the CUDA source.
#include <string.h>

#include "common/base/memory.h"
#include "common/emulator/ptx/parser.h"

typedef struct {
  uint64_t file_number;
  uint32_t line, column;
} LineDirective;

static LineDirective parse_place(Lexer *lexer) {
  LineDirective place;
  place.file_number = lexer_expect_kind(lexer, TOKEN_INTEGER, "a file number").value;
  place.line = (uint32_t)lexer_expect_kind(lexer, TOKEN_INTEGER, "a line").value;
  place.column = (uint32_t)lexer_expect_kind(lexer, TOKEN_INTEGER, "a column").value;
  return place;
}

static uint64_t key_of(LineDirective place) {
  return place.file_number << 48 ^ (uint64_t)place.line << 20 ^ place.column;
}

static ParsedLocation *new_location(PtxParser *parser, LineDirective place,
                                    const ParsedLocation *caller) {
  ParsedLocation *parsed = arena_allocate(&parser->module->arena, sizeof *parsed);
  parsed->location = (SourcePosition){.file = "", .line = place.line, .column = place.column};
  parsed->file_number = place.file_number;
  if (caller && caller->depth < MAX_INLINE_DEPTH) {
    parsed->location.inlined_at = &caller->location;
    parsed->depth = caller->depth + 1;
  }
  *APPEND(parser->locations, parser->location_count) = parsed;
  name_table_set(&parser->latest_locations, name_of(""), key_of(place), parsed);
  return parsed;
}

// `inlined_at` names only the nearest call. The rest of the chain is that of the latest .loc
// for the same place.
static const ParsedLocation *parse_caller(PtxParser *parser) {
  LineDirective place = parse_place(&parser->lexer);
  ParsedLocation *latest = name_table_find(&parser->latest_locations, name_of(""), key_of(place));
  return latest ? latest : new_location(parser, place, NULL);
}

void parse_location_directive(PtxParser *parser) {
  Lexer *lexer = &parser->lexer;
  LineDirective place = parse_place(lexer);
  const ParsedLocation *caller = NULL;
  while (lexer_accept(lexer, ",")) {
    if (lexer_accept(lexer, "inlined_at")) {
      caller = parse_caller(parser);
    } else {
      lexer_expect(lexer, "function_name");
      lexer_take(lexer);
      if (lexer_accept(lexer, "+")) lexer_take(lexer);
    }
  }
  // Line 0 marks code that the compiler merged from several lines: the line before serves better.
  if (place.line) parser->location = &new_location(parser, place, caller)->location;
}

static bool is_octal(char c) { return c >= '0' && c <= '7'; }

static char *unquote(Arena *arena, Name quoted) {
  char *path = arena_allocate(arena, quoted.length + 1), *out = path;
  for (size_t i = 1; i + 1 < quoted.length; i++) {
    const char *at = &quoted.start[i];
    if (*at != '\\') {
      *out++ = *at;
    } else if (i + 4 < quoted.length && is_octal(at[1]) && is_octal(at[2]) && is_octal(at[3])) {
      *out++ = (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
      i += 3;
    } else {
      *out++ = quoted.start[++i];
    }
  }
  return path;
}

void parse_file_directive(PtxParser *parser) {
  Lexer *lexer = &parser->lexer;
  uint64_t number = lexer_expect_kind(lexer, TOKEN_INTEGER, "a file number").value;
  Name quoted = lexer_expect_kind(lexer, TOKEN_STRING, "a file name").text;
  name_table_set(&parser->files, name_of(""), number, unquote(&parser->module->arena, quoted));
  while (lexer_accept(lexer, ",")) lexer_take(lexer); // its time stamp and size
}

void parser_name_files(PtxParser *parser) {
  for (size_t i = 0; i < parser->location_count; i++) {
    ParsedLocation *parsed = parser->locations[i];
    const char *file = name_table_find(&parser->files, name_of(""), parsed->file_number);
    if (file) parsed->location.file = file;
  }
}
