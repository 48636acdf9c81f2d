#include "grader/backend/archer.h"

#include <glob.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/io.h"
#include "grader/os/files.h"
#include "grader/os/tool.h"

const char NO_ARCHER_ADVICE[] = "finding races in OpenMP code needs Archer, which is part of "
                                "LLVM's OpenMP runtime; `make setup` or `gpulab setup` installs it";

bool has_parallel_region(const StringList *files) {
  enum { MAX_SOURCE_BYTES = 16 << 20 };
  regex_t pragma;
  regcomp(&pragma, "[pP]ragma[ \t(\"]+omp[ \t]+(parallel|\\\\)", REG_EXTENDED | REG_NOSUB);
  bool is_found = false;
  for (size_t i = 0; i < files->count && !is_found; i++) {
    Text text = {0};
    is_found = read_file(files->items[i], MAX_SOURCE_BYTES, &text) &&
               regexec(&pragma, text_string(&text), 0, NULL, 0) == 0;
    text_free(&text);
  }
  regfree(&pragma);
  return is_found;
}

// Ubuntu 22.04's is linked so that it calls its own empty versions of ThreadSanitizer's functions.
// It then tells of no ordering at all, and right code seems full of races. Such a library has the
// symbol, but no relocation by which it could be replaced.
static bool reaches_sanitizer(const char *library) {
  static const char SYMBOL[] = "RunningOnValgrind";
  Text listing = {0};
  run_for_output((const char *[]){"readelf", "-W", "--relocs", "--dyn-syms", library, NULL},
                 &listing);
  const char *first = strstr(text_string(&listing), SYMBOL);
  bool reaches = !first || strstr(first + 1, SYMBOL);
  text_free(&listing);
  return reaches;
}

char *archer_find(const Paths *paths) {
  StringList patterns = {0};
  list_add_format(&patterns, "%s/.tools/lib/libarcher.so", paths->kit);
  list_add_format(&patterns, "%s/../.tools/lib/libarcher.so", paths->programs);
  list_add_words(&patterns, "/usr/lib/llvm-*/lib/libarcher.so /usr/lib64/libarcher.so");
  char *folder = NULL;
  for (size_t i = 0; i < patterns.count && !folder; i++) {
    glob_t found = {0};
    glob(patterns.items[i], 0, NULL, &found);
    for (size_t j = found.gl_pathc; j-- > 0 && !folder;)
      if (reaches_sanitizer(found.gl_pathv[j])) folder = path_folder(found.gl_pathv[j]);
    globfree(&found);
  }
  list_free(&patterns);
  return folder;
}

bool archer_prepare(const Paths *paths, Build *build) {
  char *folder = archer_find(paths);
  if (!folder) return false;
  build->sanitize = build->finds_races = true;
  // No symbol of Archer's is named, and it must come first for the runtime to find it.
  StringList words = {0};
  list_add(&words, "--no-as-needed");
  list_add_format(&words, "-rpath=%s", folder);
  list_add_format(&words, "%s/libarcher.so", folder);
  list_add_format(&words, "%s/libomp.so", folder);
  for (size_t i = 0; i < words.count; i++)
    list_add_format(&build->link_flags, "%s%s", build->target->uses_nvcc ? "-Xlinker=" : "-Wl,",
                    words.items[i]);
  list_free(&words);
  free(folder);
  return true;
}
