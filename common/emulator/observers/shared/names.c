#include "common/emulator/observers/shared/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/base/text.h"

// Reads "4tile" into `name`, and moves past it.
static bool read_identifier(const char **at, Text *name) {
  char *start;
  if (!isdigit((unsigned char)**at)) return false;
  size_t length = strtoul(*at, &start, 10);
  if (length == 0 || strnlen(start, length) < length) return false;
  text_append_bytes(name, start, length);
  *at = start + length;
  return true;
}

// Reads a name with any namespaces, and keeps its last part.
static bool read_qualified(const char **at, Text *name) {
  bool is_nested = **at == 'N';
  *at += is_nested;
  do {
    *at += **at == 'L';
    text_free(name);
    if (!read_identifier(at, name)) return false;
  } while (is_nested && (isdigit((unsigned char)**at) || **at == 'L'));
  return true;
}

static bool read_template_argument(const char **at, Text *text) {
  static const struct {
    char code;
    const char *name;
  } TYPES[] = {{'b', "bool"},          {'c', "char"},      {'a', "signed char"},
               {'h', "unsigned char"}, {'s', "short"},     {'t', "unsigned short"},
               {'i', "int"},           {'j', "unsigned"},  {'l', "long"},
               {'m', "unsigned long"}, {'x', "long long"}, {'y', "unsigned long long"},
               {'f', "float"},         {'d', "double"}};
  for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
    if (**at != TYPES[i].code) continue;
    text_append(text, "%s", TYPES[i].name);
    (*at)++;
    return true;
  }
  if (**at != 'L') return read_identifier(at, text);
  if (!islower((unsigned char)(*at)[1])) return false;
  bool is_negative = (*at)[2] == 'n';
  const char *digits = *at + 2 + is_negative;
  size_t length = strspn(digits, "0123456789");
  if (digits[length] != 'E') return false;
  text_append(text, "%s%.*s", is_negative ? "-" : "", (int)length, digits);
  *at = digits + length + 1;
  return true;
}

static void append_template_arguments(const char *at, Text *name) {
  Text arguments = {0};
  bool understood = true;
  while (understood && *at != 'E') {
    if (arguments.length) text_append(&arguments, ", ");
    understood = read_template_argument(&at, &arguments);
  }
  text_append(name, "<%s>", understood ? text_string(&arguments) : "...");
  text_free(&arguments);
}

char *name_of_kernel(const char *symbol) {
  Text name = {0};
  const char *at = starts_with(symbol, "_Z") ? symbol + strlen("_Z") : "";
  if (!read_qualified(&at, &name)) return copy_string(symbol);
  if (*at == 'I') append_template_arguments(at + 1, &name);
  return text_release(&name);
}

// A function's variable is "_ZZ", the function, "E", the name and perhaps a number such as "_0".
char *name_of_variable(const char *symbol) {
  if (!starts_with(symbol, "_ZZ")) return name_of_kernel(symbol);
  for (const char *end = strchr(symbol, 'E'); end; end = strchr(end + 1, 'E')) {
    Text name = {0};
    const char *at = end + 1;
    if (read_identifier(&at, &name) && at[strspn(at, "_0123456789")] == '\0')
      return text_release(&name);
    text_free(&name);
  }
  return copy_string(symbol);
}
