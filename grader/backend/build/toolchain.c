#include "grader/backend/build/toolchain.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/io.h"
#include "common/base/memory.h"
#include "grader/os/files.h"
#include "grader/os/tool.h"
#include "grader/os/usage.h"

const char NO_NVCC_ADVICE[] =
    "found no nvcc of CUDA 12 or later. `gpulab setup` installs one, with "
    "no need for root or a GPU; or set NVCC to its path";

// The Makefile needs nvcc before gpulab is built, so the search is a script, which both run.
__asm__(".pushsection .rodata\n"
        "FIND_NVCC_SCRIPT: .incbin \"grader/setup/find-nvcc.sh\"\n"
        ".byte 0\n"
        ".popsection");
extern const char FIND_NVCC_SCRIPT[] __attribute__((visibility("hidden")));

static void find_nvcc(Toolchain *toolchain, const Paths *paths) {
  // With GPULAB_KIT set, the kit that gpulab was built in is another one.
  char *above = format_string("%s/..", paths->programs), *higher = path_join(above, "..");
  Text answer = {0};
  if (run_for_output((const char *[]){"/bin/sh", "-c", FIND_NVCC_SCRIPT, "find-nvcc.sh", "--all",
                                      paths->kit, above, higher, NULL},
                     &answer)) {
    char **fields[] = {&toolchain->nvcc, &toolchain->toolkit_folder, &toolchain->nvcc_version};
    char *rest = answer.bytes;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
      *fields[i] = copy_string(rest ? strsep(&rest, "\n") : "");
  }
  text_free(&answer);
  free(higher);
  free(above);
}

// A wrapper script, or a file of options, can change while its size and second stay the same.
static void hash_tool(Hasher *hasher, const char *path) {
  enum { MAX_SCRIPT_BYTES = 16 << 10 };
  Text script = {0};
  if (read_file(path, MAX_SCRIPT_BYTES, &script))
    hash_bytes(hasher, text_string(&script), script.length);
  else
    hash_stamp(hasher, path);
  text_free(&script);
}

static void hash_program(Hasher *hasher, const char *name) {
  char *path = find_program(name);
  hash_string(hasher, path ? path : "");
  if (path) hash_tool(hasher, path);
  free(path);
}

// A setting may name a host compiler, a file of options, or a folder that gcc drops if absent.
static void hash_setting(Hasher *hasher, const char *value) {
  hash_string(hasher, value);
  char *words = copy_string(value);
  for (char *rest = words, *word; (word = strsep(&rest, " :=,@"));) {
    hash_string(hasher, is_folder(word) ? "folder" : "");
    if (is_file(word)) hash_tool(hasher, word);
    if (strstr(word, "++") || strstr(word, "gcc")) hash_program(hasher, word);
  }
  free(words);
}

static void hash_environment(Hasher *hasher) {
  StringList variables = {0};
  list_add_words(&variables,
                 "NVCC_CCBIN NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS "
                 "INCLUDES SYSTEM_INCLUDES LIBRARIES CUDAFE_FLAGS NVVM_FLAGS PTXAS_FLAGS OCG_FLAGS "
                 "CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_RUN_PATH "
                 "COMPILER_PATH GCC_EXEC_PREFIX");
  for (size_t i = 0; i < variables.count; i++)
    hash_setting(hasher, getenv(variables.items[i]) ? getenv(variables.items[i]) : "");
  list_free(&variables);
}

static void hash_toolkit(Hasher *hasher, const Toolchain *toolchain) {
  static const char *const PARTS[] = {"bin/nvcc",
                                      "bin/nvcc.profile",
                                      "bin/cudafe++",
                                      "bin/ptxas",
                                      "bin/fatbinary",
                                      "nvvm/bin/cicc",
                                      "nvvm/libdevice/libdevice.10.bc"};
  hash_string(hasher, toolchain->nvcc);
  hash_string(hasher, toolchain->nvcc_version);
  hash_tool(hasher, toolchain->nvcc);
  for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
    char *path = path_join(toolchain->toolkit_folder, PARTS[i]);
    hash_tool(hasher, path);
    free(path);
  }
}

static Hash identify(const Toolchain *toolchain) {
  static const char *const PROGRAMS[] = {"gcc", "g++", "as", "ld"};
  Hasher hasher = hash_begin();
  Text version = {0};
  run_for_output((const char *[]){"gcc", "--version", NULL}, &version);
  hash_string(&hasher, text_string(&version));
  text_free(&version);
  char *processor = processor_name(); // code for CPU labs is built for this very processor
  hash_string(&hasher, processor);
  free(processor);
  for (size_t i = 0; i < COUNT_OF(PROGRAMS); i++) hash_program(&hasher, PROGRAMS[i]);
  if (toolchain->nvcc) hash_toolkit(&hasher, toolchain);
  hash_environment(&hasher);
  return hash_end(&hasher);
}

Toolchain toolchain_find(const Paths *paths) {
  Toolchain toolchain = {0};
  find_nvcc(&toolchain, paths);
  toolchain.identity = identify(&toolchain);
  return toolchain;
}

bool toolchain_owns(const Toolchain *toolchain, const char *path) {
  static const char *const SYSTEM[] = {"/usr/include", "/usr/lib/gcc", "/usr/lib64", "/lib",
                                       "/lib64"};
  static const char *const TOOLKIT[] = {"bin", "include", "targets", "lib", "lib64"};
  const char *in_toolkit = path_below(path, toolchain->toolkit_folder);
  bool is_owned = starts_with(path, "/usr/lib/") && strstr(path, "-linux-gnu");
  for (size_t i = 0; i < COUNT_OF(SYSTEM); i++) is_owned |= is_within(path, SYSTEM[i]);
  for (size_t i = 0; in_toolkit && i < COUNT_OF(TOOLKIT); i++)
    is_owned |= is_within(in_toolkit, TOOLKIT[i]);
  return is_owned;
}

void toolchain_free(Toolchain *toolchain) {
  free(toolchain->nvcc);
  free(toolchain->nvcc_version);
  free(toolchain->toolkit_folder);
  *toolchain = (Toolchain){0};
}
