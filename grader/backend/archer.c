#include "grader/backend/archer.h"

#include <glob.h>
#include <stdlib.h>

#include "grader/os/files.h"

const char NO_ARCHER_ADVICE[] = "finding races in OpenMP code needs Archer, which is part of "
                                "LLVM's OpenMP runtime; `make setup` installs it";

char *archer_find(const Paths *paths) {
  StringList patterns = {0};
  list_add_format(&patterns, "%s/.toolkit/lib/libarcher.so", paths->kit);
  list_add_format(&patterns, "%s/../.toolkit/lib/libarcher.so", paths->programs);
  list_add_words(&patterns, "/usr/lib/llvm-*/lib/libarcher.so /usr/lib64/libarcher.so "
                            "/usr/lib64/llvm*/lib*/libarcher.so /usr/lib/libarcher.so");
  const char *conda = getenv("CONDA_PREFIX");
  if (conda) list_add_format(&patterns, "%s/lib/libarcher.so", conda);
  char *folder = NULL;
  for (size_t i = 0; i < patterns.count && !folder; i++) {
    glob_t found = {0};
    if (glob(patterns.items[i], 0, NULL, &found) == 0)
      folder = path_folder(found.gl_pathv[found.gl_pathc - 1]);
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
