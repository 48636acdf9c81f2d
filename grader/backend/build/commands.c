#include "grader/backend/build/commands.h"

#include <stdlib.h>

void add_host_flags(StringList *command, const Target *target, const char *flags) {
  StringList words = {0};
  list_add_words(&words, flags);
  for (size_t i = 0; i < words.count; i++)
    list_add_format(command, "%s%s", target->uses_nvcc ? "-Xcompiler=" : "", words.items[i]);
  list_free(&words);
}

static StringList begin_command(const Toolchain *toolchain, const Target *target) {
  StringList command = {0};
  list_add(&command, target->uses_nvcc ? toolchain->nvcc : "gcc");
  if (target->uses_nvcc) list_add(&command, "-Wno-deprecated-gpu-targets");
  add_host_flags(&command, target, "-fopenmp");
  return command;
}

static const char *sanitizers(const Build *build) {
  return build->finds_races ? "-fsanitize=thread -fsanitize=undefined"
                            : "-fsanitize=address -fsanitize=undefined";
}

StringList compile_command(const Paths *paths, const Toolchain *toolchain, const Build *build,
                           const char *source, bool is_kit_source) {
  StringList command = begin_command(toolchain, build->target);
  build->target->add_compile_flags(&command, build, source);
  if (ends_with(source, ".cu")) list_add_words(&command, "-lineinfo --extended-lambda");
  if (is_kit_source) {
    list_add_format(&command, "-I%s", paths->kit);
    list_add_format(&command, "-I%s/common/include", paths->kit);
    if (ends_with(source, ".c")) list_add(&command, "-D_GNU_SOURCE");
    const char *in_kit = path_below(source, paths->kit);
    if (!in_kit || !path_below(in_kit, "common")) list_add_all(&command, &build->lab_flags);
  } else {
    // Lines, but no variables. With DWARF 5, addr2line and ld give a file's first function the
    // wrong file name.
    add_host_flags(&command, build->target, "-gdwarf-4 -g1");
    if (ends_with(source, ".c"))
      add_host_flags(&command, build->target, "-Wall -Werror=implicit-function-declaration");
    if (build->sanitize) {
      add_host_flags(&command, build->target, sanitizers(build));
      add_host_flags(&command, build->target, "-fsanitize-recover=address");
    }
    list_add_all(&command, &build->flags);
  }
  list_add(&command, "-c");
  list_add_format(&command, "%s%s", source[0] == '-' ? "./" : "", source);
  return command;
}

bool link_command(StringList *command, const Paths *paths, const Toolchain *toolchain,
                  const Build *build, const StringList *objects, Text *error) {
  const Target *target = build->target;
  *command = begin_command(toolchain, target);
  if (build->sanitize) add_host_flags(command, target, sanitizers(build));
  // With vm.mmap_rnd_bits=32, a movable program may be put where older ASan keeps its heap. A
  // container may forbid the runner to turn that randomness off.
  if (build->sanitize) add_host_flags(command, target, "-no-pie");
  if (target->uses_nvcc) list_add(command, "--no-device-link");
  list_add_all(command, objects);
  if (target->add_link_flags && !target->add_link_flags(command, paths, toolchain, error))
    return false;
  if (target->uses_nvcc)
    list_add_format(command, "-L%s/lib", toolchain->toolkit_folder); // pip's and conda's layout
  list_add_all(command, &build->link_flags);
  list_add_words(command, "-lm -ldl -lpthread");
  return true;
}
