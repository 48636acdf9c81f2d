#include "grader/os/ini_text.h"

#include <ini.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

typedef struct {
  const IniDialect *dialect;
  void *context;
  const char *rest; // of the text
  int line;
  bool line_continues;
  Text *cause;
} IniReader;

// inih takes every indented line to continue a value, but people indent their keys too.
static char *next_line(char *line, int capacity, void *context) {
  IniReader *reader = context;
  if (!*reader->rest || reader->cause->length > 0) return NULL;
  reader->line++;
  const char *start = reader->rest, *first_word = start + strspn(start, " \t");
  reader->line_continues =
      first_word > start && *first_word != '[' && !reader->dialect->starts_key(first_word);
  if (!reader->line_continues) start = first_word;
  size_t length = strcspn(start, "\n");
  reader->rest = start + length + (start[length] == '\n');
  if (length >= (size_t)capacity) {
    text_append(reader->cause, "a line may have %d bytes; go on in an indented line", capacity - 1);
    return NULL;
  }
  memcpy(line, start, length);
  line[length] = '\0';
  char *comment = strstr(line, " # "); // the second space spares a hint's "#pragma"
  if (comment) *comment = '\0';
  return line;
}

// The caller frees the result.
static char *without_quotes(const char *value) {
  size_t length = strlen(value);
  bool is_quoted =
      length >= 2 && strchr("\"'", value[0]) && strchr(value + 1, value[0]) == value + length - 1;
  return is_quoted ? format_string("%.*s", (int)length - 2, value + 1) : copy_string(value);
}

static int handle_key(void *context, const char *section, const char *name, const char *value) {
  IniReader *reader = context;
  char *bare_value = without_quotes(value);
  IniEntry entry = {section, name, bare_value, reader->line_continues};
  reader->dialect->take(reader->context, &entry, reader->cause);
  free(bare_value);
  return reader->cause->length == 0;
}

// Text copied from a web page has no-break spaces. The caller frees the result.
static char *with_plain_spaces(const char *text) {
  const char no_break_space[] = "\xc2\xa0";
  Text plain = {0};
  for (const char *found; (found = strstr(text, no_break_space));
       text = found + strlen(no_break_space))
    text_append(&plain, "%.*s ", (int)(found - text), text);
  text_append(&plain, "%s", text);
  return text_release(&plain);
}

int ini_text_read(const char *text, const IniDialect *dialect, void *context, Text *cause) {
  char *plain = with_plain_spaces(text);
  IniReader reader = {.dialect = dialect, .context = context, .rest = plain, .cause = cause};
  int first_bad_line = ini_parse_stream(next_line, &reader, handle_key, &reader);
  free(plain);
  if (first_bad_line > 0 && (cause->length == 0 || first_bad_line < reader.line)) {
    text_free(cause);
    text_append(cause, "expected [section] or key = value");
    return first_bad_line;
  }
  return cause->length > 0 ? reader.line : 0;
}
