#include "grader/course/intake/file_names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/course/intake/names.h"
#include "grader/os/files.h"

// The last name of the path in lower case. `extension` is set to its part from the last dot.
static char *plain_name(const char *path, char **extension) {
  char *name = copy_string(path_name(path));
  for (char *at = name; *at; at++) *at = (char)tolower((unsigned char)*at);
  if (ends_with(name, ".txt")) *strrchr(name, '.') = '\0';
  *extension = strrchr(name, '.') ? strrchr(name, '.') : name + strlen(name);
  return name;
}

bool has_same_extension(const char *path, const char *wanted) {
  char *extension, *name = plain_name(path, &extension);
  bool is_same = strcasecmp(extension, strrchr(wanted, '.') ? strrchr(wanted, '.') : "") == 0;
  free(name);
  return is_same;
}

bool has_lab_extension(const Catalog *kit, const char *path) {
  for (size_t i = 0; i < kit->count; i++)
    for (size_t j = 0; j < kit->labs[i].files.count; j++)
      if (has_same_extension(path, kit->labs[i].files.items[j])) return true;
  return false;
}

bool may_hold_code(const char *path) {
  const char *dot = strrchr(path_name(path), '.');
  return dot && is_one_of(dot, "c cu cuh cc cpp cxx txt bak orig save ipynb doc docx rtf pdf");
}

bool is_header(const char *path) {
  const char *dot = strrchr(path_name(path), '.');
  return dot && is_one_of(dot, "h hh hpp hxx cuh inc inl");
}

// What browsers and Canvas add to a name that is taken: "-1", " (2)", or a UUID.
static bool is_copy_mark(const char *mark) {
  enum { UUID_MARK_LENGTH = 37 };
  size_t length = strlen(mark);
  if (length == UUID_MARK_LENGTH) return strspn(mark, "-0123456789abcdef") == length;
  return length == 0 || (strchr("- (", mark[0]) && strspn(mark, "- ()0123456789") == length);
}

NameLikeness name_likeness(const char *path, const char *wanted_file) {
  char *extension, *name = plain_name(path, &extension);
  *extension = '\0';
  char *wanted = plain_name(wanted_file, &extension);
  *extension = '\0';
  char *folded = name_folded(name), *wanted_folded = name_folded(wanted);
  NameLikeness likeness = strstr(folded, wanted_folded) ? NAME_MENTIONS_IT : NAME_IS_UNRELATED;
  if (starts_with(name, wanted) && is_copy_mark(name + strlen(wanted))) likeness = NAME_IS_IT;
  free(wanted_folded);
  free(folded);
  free(wanted);
  free(name);
  return likeness;
}

bool is_below(const char *path, const char *folder) {
  for (const char *at = path; (at = strcasestr(at, folder)); at++)
    if ((at == path || at[-1] == '/') && at[strlen(folder)] == '/') return true;
  return false;
}
