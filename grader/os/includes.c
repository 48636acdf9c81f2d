#include "grader/os/includes.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/os/files.h"
#include "grader/os/user_text.h"

static const char *skip_blanks(const char *at) { return at + strspn(at, " \t"); }

// Adds what lies between the opening mark at `at` and `closing`, and returns the place after it.
static const char *take_quoted(const char *at, char closing, StringList *list) {
  const char *end = at + 1;
  while (*end && *end != closing && *end != '\n') end += end[0] == '\\' && end[1] ? 2 : 1;
  if (list) list_add_format(list, "%.*s", (int)(end - at - 1), at + 1);
  return end + (*end != '\0');
}

static const char *take_directive(const char *at, StringList *includes) {
  at = skip_blanks(at + 1);
  if (!starts_with(at, "include")) return at;
  at = skip_blanks(at + strlen("include"));
  return *at == '"' || *at == '<' ? take_quoted(at, *at == '<' ? '>' : '"', includes) : at;
}

static const char *skip_comment(const char *at) {
  if (at[1] == '/') return at + strcspn(at, "\n");
  const char *end = strstr(at + 2, "*/");
  return end ? end + 2 : at + strlen(at);
}

CodeReferences references_in_source(const char *source) {
  CodeReferences references = {0};
  for (const char *at = source; *at;) {
    if (starts_with(at, "//") || starts_with(at, "/*"))
      at = skip_comment(at);
    else if (*at == '#')
      at = take_directive(at, &references.includes);
    else if (*at == '"' || *at == '\'')
      at = take_quoted(at, *at, *at == '"' ? &references.strings : NULL);
    else
      at++;
  }
  return references;
}

CodeReferences code_references(const char *path) {
  enum { MAX_BYTES = 16 << 20 };
  Text code = {0}, error = {0};
  read_user_text(path, MAX_BYTES, &code, &error);
  CodeReferences references = references_in_source(text_string(&code));
  text_free(&error);
  text_free(&code);
  return references;
}

void code_references_free(CodeReferences *references) {
  list_free(&references->includes);
  list_free(&references->strings);
}

// Unlike realpath, this leaves a linked folder under the name by which it was reached.
static char *without_dots(const char *folder, const char *name) {
  char *parts = name[0] == '/' ? copy_string(name) : path_join(folder, name);
  Text path = {0};
  for (char *rest = parts, *part; (part = strsep(&rest, "/"));) {
    char *last_slash = strrchr(text_string(&path), '/');
    if (strcmp(part, "..") == 0 && last_slash) {
      *last_slash = '\0';
      path.length = (size_t)(last_slash - path.bytes);
    } else if (*part && strcmp(part, ".") != 0) {
      text_append(&path, "/%s", part);
    }
  }
  free(parts);
  return text_release(&path);
}

char *path_beside(const char *from, const char *name) {
  char *folder = path_folder(from), *path = without_dots(folder, name);
  free(folder);
  return path;
}

char *find_referenced_file(const char *name, const char *from, const StringList *folders) {
  char *path = path_beside(from, name);
  for (size_t i = 0; !is_file(path); i++) {
    free(path);
    if (i == folders->count) return NULL;
    path = without_dots(folders->items[i], name);
  }
  return path;
}

Hash hash_of_code(const char *source) {
  Text code = {0};
  for (const char *at = source; *at; at++) {
    if (starts_with(at, "/*"))
      at = strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 1 : at + strlen(at) - 1;
    else if (starts_with(at, "//"))
      at += strcspn(at, "\n") - 1;
    else if (!isspace((unsigned char)*at))
      text_append_bytes(&code, at, 1);
  }
  Hasher hasher = hash_begin();
  hash_string(&hasher, text_string(&code));
  text_free(&code);
  return hash_end(&hasher);
}

bool is_code_file(const char *path) {
  static const char *const ENDINGS[] = {".c",   ".cu",  ".cpp", ".cc",  ".cxx", ".h",
                                        ".cuh", ".hpp", ".inc", ".inl", ".def"};
  for (size_t i = 0; i < COUNT_OF(ENDINGS); i++)
    if (ends_with(path, ENDINGS[i])) return true;
  return false;
}
