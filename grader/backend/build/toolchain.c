#include "grader/backend/build/toolchain.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "grader/os/files.h"
#include "grader/os/tool.h"
#include "grader/os/usage.h"

enum { OLDEST_CUDA = 12 };

const char NO_NVCC_ADVICE[] = "found no nvcc of CUDA 12 or later. `make setup` installs one, with "
                              "no need for root or a GPU; or set NVCC to its path";

// What the program prints for --version; empty if it does not run. The caller frees it.
static char *version_text(const char *program) {
  Text text = {0};
  if (!run_for_output((const char *[]){program, "--version", NULL}, &text)) text_free(&text);
  return text_release(&text);
}

static StringList nvcc_candidates(const Paths *paths) {
  StringList candidates = {0};
  const char *chosen = getenv("NVCC");
  if (!chosen || !*chosen) chosen = NULL;
  if (chosen && strchr(chosen, '/')) {
    list_add(&candidates, chosen);
    return candidates;
  }
  char *on_path = find_program(chosen ? chosen : "nvcc");
  if (on_path) list_add(&candidates, on_path);
  free(on_path);
  if (chosen) return candidates;
  const char *variables[] = {"CUDA_HOME", "CUDA_PATH"};
  for (size_t i = 0; i < COUNT_OF(variables); i++)
    if (getenv(variables[i])) list_add_format(&candidates, "%s/bin/nvcc", getenv(variables[i]));
  list_add_format(&candidates, "%s/.toolkit/bin/nvcc", paths->kit);
  // With GPULAB_KIT set, the kit that gpulab was built in is another one.
  list_add_format(&candidates, "%s/../.toolkit/bin/nvcc", paths->programs);
  list_add_format(&candidates, "%s/../../.toolkit/bin/nvcc", paths->programs);
  list_add_words(&candidates, "/usr/local/cuda/bin/nvcc /opt/cuda/bin/nvcc");
  return candidates;
}

static bool has_entry(const char *folder, const char *name) {
  char *path = path_join(folder, name);
  bool exists = access(path, F_OK) == 0;
  free(path);
  return exists;
}

// A dry run names the folder of the real compiler, whatever script started it; else empty.
static char *ask_for_bin(const char *nvcc) {
  Text plan = {0};
  run_for_output((const char *[]){nvcc, "--dryrun", "-E", "-x", "cu", "/dev/null", NULL}, &plan);
  char *bin = text_after(text_string(&plan), "#$ _HERE_=", "\n");
  text_free(&plan);
  return bin;
}

// An nvcc with no nvcc.profile beside it is a wrapper script, and its toolkit may lie elsewhere.
// Debian's leads to a folder without headers: that toolkit is spread over /usr, around the wrapper.
static char *find_toolkit_folder(const char *nvcc) {
  char *bin = path_folder(nvcc);
  char *real_bin = has_entry(bin, "nvcc.profile") ? NULL : ask_for_bin(nvcc);
  char *folder = real_bin && *real_bin ? path_folder(real_bin) : NULL;
  if (!folder || !(has_entry(folder, "include") || has_entry(folder, "targets"))) {
    free(folder);
    folder = path_folder(bin);
  }
  free(real_bin);
  free(bin);
  return folder;
}

static void try_nvcc(Toolchain *toolchain, const char *candidate) {
  // nvcc finds its parts beside the path that it is called by, so links must be resolved.
  char *path = realpath(candidate, NULL);
  if (!path) return;
  char *banner = version_text(path), *version = text_after(banner, ", V", "\n");
  if (strtol(version, NULL, 10) >= OLDEST_CUDA) {
    toolchain->nvcc = copy_string(path);
    toolchain->nvcc_version = copy_string(version);
    toolchain->toolkit_folder = find_toolkit_folder(path);
  }
  free(version);
  free(banner);
  free(path);
}

static char *describe_identity(const Toolchain *toolchain) {
  Text identity = {0};
  char *gcc = version_text("gcc");
  char *processor = processor_name(); // code for CPU labs is built for this very processor
  text_append(&identity, "%s%s\n", gcc, processor);
  if (toolchain->nvcc) text_append(&identity, "%s %s\n", toolchain->nvcc, toolchain->nvcc_version);
  const char *variables[] = {"NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "CPATH"};
  for (size_t i = 0; i < COUNT_OF(variables); i++)
    if (getenv(variables[i])) text_append(&identity, "%s=%s\n", variables[i], getenv(variables[i]));
  free(processor);
  free(gcc);
  return text_release(&identity);
}

Toolchain toolchain_find(const Paths *paths) {
  Toolchain toolchain = {0};
  StringList candidates = nvcc_candidates(paths);
  for (size_t i = 0; i < candidates.count && !toolchain.nvcc; i++)
    try_nvcc(&toolchain, candidates.items[i]);
  list_free(&candidates);
  toolchain.identity = describe_identity(&toolchain);
  return toolchain;
}

void toolchain_free(Toolchain *toolchain) {
  free(toolchain->nvcc);
  free(toolchain->nvcc_version);
  free(toolchain->toolkit_folder);
  free(toolchain->identity);
  *toolchain = (Toolchain){0};
}
