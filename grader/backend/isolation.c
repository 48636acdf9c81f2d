#include "grader/backend/isolation.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/exit_status.h"
#include "common/base/memory.h"
#include "grader/backend/archer.h"
#include "grader/backend/build/toolchain.h"
#include "grader/lab/search_path.h"
#include "grader/os/errors.h"
#include "grader/os/files.h"

bool parse_isolation(const char *value, Isolation *isolation) {
  for (*isolation = 0; *isolation < ISOLATION_NONE; ++*isolation)
    if (strcmp(value, ISOLATION_NAMES[*isolation]) == 0) return true;
  usage_error("--sandbox is auto, bubblewrap, landlock or user, not \"%s\"", value);
  return false;
}

bool find_sandbox(Sandbox *sandbox, Isolation wanted, const Paths *paths, Text *error) {
  Toolchain toolchain = toolchain_find(paths);
  char *archer = archer_find(paths);
  bool is_found = sandbox_choose(
      sandbox, wanted, (BuildTools){toolchain.nvcc, toolchain.toolkit_folder, archer}, error);
  free(archer);
  toolchain_free(&toolchain);
  return is_found;
}

int prepare_sandbox(Sandbox *sandbox, Isolation wanted, const Paths *paths, const char *secret) {
  Text error = {0};
  int status = EXIT_PASSED;
  if (!find_sandbox(sandbox, wanted, paths, &error))
    status = fault_error("%s\nWithout one, students' code can do whatever you can. It is run all "
                         "the same with --no-sandbox.",
                         text_string(&error));
  // An installed kit lies among the system's libraries, but holds only what students are given.
  StringList secrets = own_lab_roots(paths->kit);
  list_add_format(&secrets, "%s/solutions", paths->kit);
  list_add(&secrets, paths->cache);
  if (secret) list_add(&secrets, secret);
  for (size_t i = 0; i < secrets.count && status == EXIT_PASSED; i++)
    if (wanted != ISOLATION_NONE && sandbox_exposes(sandbox, secrets.items[i]))
      status = fault_error("%s is among the system's files, which students' code can read; move it",
                           secrets.items[i]);
  list_free(&secrets);
  text_free(&error);
  return status;
}
