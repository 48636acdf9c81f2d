// gpulab-pack, which `make dist`, `make install` and their kin run.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/exit_status.h"
#include "common/base/memory.h"
#include "grader/cli/labs.h"
#include "grader/os/child.h"
#include "grader/tools/pack/pack.h"

static int pack(const Paths *paths, KitKind kind, const char *folder, int argc, char **argv) {
  Catalog labs;
  StringList left_out = {0};
  Text error = {0};
  int status = load_named_labs(&labs, paths, argc, argv);
  if (status == EXIT_PASSED && !pack_kit(paths, &labs, kind, folder, &left_out, &error))
    status = fault_error("%s", text_string(&error));
  if (left_out.count > 0) fputs("Left out, as no part of their labs:\n", stderr);
  for (size_t i = 0; i < left_out.count; i++) fprintf(stderr, "  %s\n", left_out.items[i]);
  text_free(&error);
  list_free(&left_out);
  catalog_free(&labs);
  return status;
}

int main(int argc, char **argv) {
  static const char *const KINDS[] = {[KIT_INSTALLED] = "installed",
                                      [KIT_STUDENT] = "student",
                                      [KIT_AUTOGRADER] = "autograder",
                                      [KIT_WHOLE] = "whole"};
  size_t kind = 0;
  while (argc > 2 && kind < COUNT_OF(KINDS) && strcmp(argv[1], KINDS[kind]) != 0) kind++;
  if (argc <= 2 || kind == COUNT_OF(KINDS))
    return usage_error(
        "usage: gpulab-pack installed|student|autograder|whole EMPTY_FOLDER [LAB...]");
  end_children_on_signals();
  optind = 3;
  // An instructor's own labs go to their class, and not into what is installed or published.
  if (kind == KIT_INSTALLED || kind == KIT_WHOLE) unsetenv(LABS_VARIABLE);
  Paths paths;
  Text error = {0};
  int status = paths_find(&paths, &error) && search_path_settle(&error)
                   ? pack(&paths, (KitKind)kind, argv[2], argc, argv)
                   : fault_error("%s", text_string(&error));
  paths_free(&paths);
  text_free(&error);
  return status;
}
