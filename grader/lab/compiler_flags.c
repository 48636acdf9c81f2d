#include "grader/lab/compiler_flags.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/os/files.h"

bool is_plain_path(const char *path) {
  for (const char *at = path; *at; at++) {
    bool starts_part = at == path || at[-1] == '/';
    if (!isalnum((unsigned char)*at) && (starts_part || !strchr("._-/", *at))) return false;
  }
  return *path && !ends_with(path, "/");
}

static const char *add_include_folder(CompilerFlags *flags, const char *folder) {
  if (starts_with(folder, "./")) folder += strlen("./");
  if (strcmp(folder, ".") == 0) return NULL; // always searched
  if (!is_plain_path(folder))
    return "flags whose -I names a folder inside the lab, as in -Iinclude";
  list_add_new(&flags->include_folders, folder);
  return NULL;
}

static const char *add_flag(CompilerFlags *flags, const char *flag) {
  static const char *const GRADERS_OWN[] = {"-O?",         "-g",         "-lineinfo", "-arch=*",
                                            "--gpu-arch*", "-gencode=*", "-code=*"};
  if (flag[0] != '-') return "flags of one word each, as in -Xcompiler=-Wall";
  if (starts_with(flag, "-I")) return add_include_folder(flags, flag + strlen("-I"));
  if (strcmp(flag, "-rdc=true") == 0 || strcmp(flag, "-dc") == 0)
    flags->links_device_code = true;
  else if (starts_with(flag, "-D") || starts_with(flag, "-U"))
    list_add(&flags->macros, flag);
  else if (!matches_any(flag, GRADERS_OWN, COUNT_OF(GRADERS_OWN)))
    list_add(starts_with(flag, "-l") ? &flags->link : &flags->compile, flag);
  return NULL;
}

const char *compiler_flags_add(CompilerFlags *flags, const char *words) {
  char *copy = copy_string(words), *rest = copy;
  const char *wanted = NULL;
  for (const char *flag; !wanted && (flag = strsep(&rest, " \t"));)
    if (*flag) wanted = add_flag(flags, flag);
  free(copy);
  return wanted;
}

void compiler_flags_free(CompilerFlags *flags) {
  list_free(&flags->include_folders);
  list_free(&flags->macros);
  list_free(&flags->compile);
  list_free(&flags->link);
}
