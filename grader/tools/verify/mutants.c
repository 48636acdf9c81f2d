#include "grader/tools/verify/mutants.h"

#include <regex.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/base/text.h"

typedef enum { BOUNDS, STRIDES, TYPES, OPERATORS, BARRIERS, LAUNCHES, KIND_COUNT } MutationKind;

static const char *const KIND_NAMES[KIND_COUNT] = {"bounds",    "strides",  "types",
                                                   "operators", "barriers", "launches"};

#define NAME "[[:alpha:]_][[:alnum:]_]*"
#define ARGUMENT "([^,()]|\\(([^()]|\\([^()]*\\))*\\))+"
#define INTEGER "\\<(size_t|unsigned int|unsigned|int|uint32_t|uint64_t)"

// The first group of `pattern` is replaced. In the replacement, @ stands for what was there.
static const struct {
  MutationKind kind;
  const char *pattern, *replacement;
} RULES[] = {
    {BOUNDS, " (<|>) ", "@="},
    {BOUNDS, "[[:alnum:]](<|>)[[:alnum:]_.]+ *[;)&|]", "@="},
    {BOUNDS, "[^<](<=)", "<"},
    {BOUNDS, "[^>](>=)", ">"},
    {STRIDES, "\\<(gridDim)\\>", "blockDim"},
    {STRIDES, "\\<for\\>[^;]*;[^;]*;[^;{]*(\\+=)", "+= 1 +"},
    {STRIDES, "\\<for\\>[^;]*;[^;]*;[^;{]*([*/]=) *2", "@ 2 *"},
    {STRIDES, "\\<for\\>[^;]*;[^;]*; *" NAME "(\\+\\+)\\)", " += 2"},
    {TYPES, INTEGER " " NAME " =([^,]|, [^*])*(blockIdx|gridDim|rounding_up)([^,]|, [^*])*$",
     "unsigned short"},
    {TYPES, "^ *" INTEGER " " NAME " = 0;", "unsigned short"},
    {TYPES, "^ *(float|double) " NAME " =", "int"},
    {TYPES, "__shared__ (float|double)", "int"},
    {OPERATORS, "[]) [:alnum:]](\\+)[ ([:alnum:]]", "-"},
    {OPERATORS, " (-) ", "+"},
    {OPERATORS, " (\\*) ", "+"},
    {OPERATORS, "^[^;]*(\\+=)", "="},
    {OPERATORS, "(&&)", "||"},
    {OPERATORS, "(\\|\\|)", "&&"},
    {OPERATORS, "\\<(fmaxf)\\>", "fminf"},
    {OPERATORS, "\\<(fminf)\\>", "fmaxf"},
    {OPERATORS, "\\<(atomicAdd)\\>", "atomicExch"},
    {BARRIERS, "(__sync(threads|warp)\\([^()]*\\))", "(void)0"},
    {BARRIERS, "(cuda(Device|Stream|Event)Synchronize\\([^()]*\\))", "cudaSuccess"},
    {LAUNCHES, "<<<(" ARGUMENT "),", "dim3(min(dim3(@).x, 1024u), min(dim3(@).y, 64u), dim3(@).z)"},
    {LAUNCHES, "divide_rounding_up\\((" ARGUMENT "),", "(@) - 1"},
};

// Comments, strings and directives become blanks, so that no rule finds anything in them.
static char *blank_all_but_code(const char *source) {
  char *code = copy_string(source);
  for (char *at = code; *at;) {
    const char *end = at;
    if (starts_with(at, "//") || *at == '#')
      end = strchrnul(at, '\n');
    else if (starts_with(at, "/*"))
      end = strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : strchr(at, '\0');
    else if (*at == '"')
      end = at + 1 + strcspn(at + 1, "\"\n");
    if (*at == '"' && *end == '"') end++;
    if (end == at) at++;
    for (; at < end; at++)
      if (*at != '\n') *at = ' ';
  }
  return code;
}

typedef struct {
  size_t rule, start, end; // in the line
} Replacement;

typedef struct {
  const char *source;
  regex_t patterns[COUNT_OF(RULES)];
  Mutants mutants;
} Mutator;

static Replacement *find_changes(const Mutator *mutator, const char *line, MutationKind kind,
                                 size_t *count) {
  Replacement *changes = NULL;
  for (size_t rule = 0; rule < COUNT_OF(RULES); rule++) {
    regmatch_t match[2];
    for (size_t at = 0;
         RULES[rule].kind == kind && regexec(&mutator->patterns[rule], line + at, COUNT_OF(match),
                                             match, at > 0 ? REG_NOTBOL : 0) == 0;
         at += (size_t)match[1].rm_eo)
      *APPEND(changes, *count) = (Replacement){rule, at + match[1].rm_so, at + match[1].rm_eo};
  }
  return changes;
}

static void append_changed(Text *text, const char *line, size_t length, Replacement change) {
  text_append_bytes(text, line, change.start);
  for (const char *at = RULES[change.rule].replacement; *at; at++)
    text_append_bytes(text, *at == '@' ? line + change.start : at,
                      *at == '@' ? change.end - change.start : 1);
  text_append_bytes(text, line + change.end, length - change.end);
}

// `code` is the line with its comment blanked, and starts at `offset` in the source.
static void mutate_line(Mutator *mutator, const char *code, size_t offset, size_t number) {
  size_t length = strlen(code);
  while (length > 0 && code[length - 1] == ' ') length--;
  for (MutationKind kind = 0; kind < KIND_COUNT; kind++) {
    size_t count = 0;
    Replacement *changes = find_changes(mutator, code, kind, &count);
    if (count == 0) continue;
    Text line = {0};
    append_changed(&line, mutator->source + offset, length, changes[number % count]);
    const char *changed = text_string(&line);
    *APPEND(mutator->mutants.items, mutator->mutants.count) =
        (Mutant){.name = format_string("%s, line %zu", KIND_NAMES[kind], number),
                 .line = copy_string(changed + strspn(changed, " \t")),
                 .source = format_string("%.*s%s%s", (int)offset, mutator->source, changed,
                                         mutator->source + offset + length)};
    text_free(&line);
    free(changes);
  }
}

Mutants mutants_of(const char *source) {
  Mutator mutator = {.source = source};
  for (size_t i = 0; i < COUNT_OF(RULES); i++)
    regcomp(&mutator.patterns[i], RULES[i].pattern, REG_EXTENDED);
  char *code = blank_all_but_code(source), *rest = code;
  size_t number = 1;
  for (char *line; (line = strsep(&rest, "\n")); number++)
    if (!starts_with(line, "enum")) // constants are for tuning, and most values of them are right
      mutate_line(&mutator, line, (size_t)(line - code), number);
  for (size_t i = 0; i < COUNT_OF(RULES); i++) regfree(&mutator.patterns[i]);
  free(code);
  return mutator.mutants;
}

void mutants_free(Mutants *mutants) {
  for (size_t i = 0; i < mutants->count; i++) {
    free(mutants->items[i].name);
    free(mutants->items[i].line);
    free(mutants->items[i].source);
  }
  free(mutants->items);
  *mutants = (Mutants){0};
}
