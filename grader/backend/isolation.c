#include "grader/backend/isolation.h"

#include <string.h>

#include "common/base/exit_status.h"
#include "common/base/memory.h"
#include "grader/backend/build/toolchain.h"
#include "grader/os/errors.h"

bool parse_isolation(const char *value, Isolation *isolation) {
  for (*isolation = 0; *isolation < ISOLATION_NONE; ++*isolation)
    if (strcmp(value, ISOLATION_NAMES[*isolation]) == 0) return true;
  usage_error("--sandbox is auto, bubblewrap, landlock or user, not \"%s\"", value);
  return false;
}

int prepare_sandbox(Sandbox *sandbox, Isolation wanted, const Paths *paths, const char *secret) {
  Toolchain toolchain = toolchain_find(paths);
  Text error = {0};
  int status = EXIT_PASSED;
  if (!sandbox_choose(sandbox, wanted, (CudaCompiler){toolchain.nvcc, toolchain.toolkit_folder},
                      &error))
    status = fault_error("%s\nWithout one, students' code can do whatever you can. `gpulab class` "
                         "runs it all the same if told --no-sandbox.",
                         text_string(&error));
  const char *secrets[] = {paths->kit, paths->cache, secret};
  for (size_t i = 0; i < COUNT_OF(secrets) && status == EXIT_PASSED; i++)
    if (wanted != ISOLATION_NONE && secrets[i] && sandbox_exposes(sandbox, secrets[i]))
      status = fault_error("%s is among the system's files, which students' code can read; move it",
                           secrets[i]);
  text_free(&error);
  toolchain_free(&toolchain);
  return status;
}
