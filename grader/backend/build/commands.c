#include "grader/backend/build/commands.h"

#include <stdlib.h>

bool needs_nvcc(Target target) { return target == TARGET_GPU || target == TARGET_EMULATOR; }

// Adds flags for gcc, which nvcc must be told to pass on.
static void add_host_flags(StringList *command, Target target, const char *flags) {
  StringList words = {0};
  list_add_words(&words, flags);
  for (size_t i = 0; i < words.count; i++)
    list_add_format(command, "%s%s", needs_nvcc(target) ? "-Xcompiler=" : "", words.items[i]);
  list_free(&words);
}

static StringList begin_command(const Toolchain *toolchain, Target target) {
  StringList command = {0};
  list_add(&command, needs_nvcc(target) ? toolchain->nvcc : "gcc");
  if (needs_nvcc(target)) list_add(&command, "-Wno-deprecated-gpu-targets");
  add_host_flags(&command, target, "-fopenmp");
  return command;
}

static void add_device_flags(StringList *command, const Build *build) {
  list_add(command, "-lineinfo");
  if (build->target == TARGET_EMULATOR) {
    // The emulator reads only the PTX, but asking for machine code too lets ptxas find errors.
    list_add_format(command, "-arch=sm_%d", build->capability);
    list_add(command, "-Xfatbin=-compress=false");
  } else {
    // No PTX: a driver older than the toolkit could not translate it.
    list_add_format(command, "-gencode=arch=compute_%d,code=sm_%d", build->capability,
                    build->capability);
  }
}

static const char SANITIZERS[] = "-fsanitize=address -fsanitize=undefined";

static const char *optimisation_flags(const Build *build) {
  if (build->target != TARGET_CPU) return "-O2";
  // The optimiser would hide a variable that threads share by accident, by keeping it in registers.
  return build->sanitize ? "-O0 -march=native" : "-O3 -march=native";
}

StringList compile_command(const Paths *paths, const Toolchain *toolchain, const Build *build,
                           const char *source, bool is_kit_source) {
  StringList command = begin_command(toolchain, build->target);
  list_add_words(&command, optimisation_flags(build));
  // The cudart shim finds its caller's line by walking the frames.
  if (build->target == TARGET_EMULATOR)
    add_host_flags(&command, build->target, "-fno-omit-frame-pointer -fno-optimize-sibling-calls");
  // Ubuntu's default would send read() and its kin past the cudart shim's own versions.
  if (build->target == TARGET_EMULATOR) list_add(&command, "-U_FORTIFY_SOURCE");
  if (ends_with(source, ".cu")) add_device_flags(&command, build);
  if (build->target == TARGET_PLUGIN) {
    // A reference must round the same way on every processor.
    list_add_words(&command, "-fPIC -ffp-contract=off");
  }
  if (is_kit_source) {
    list_add_format(&command, "-I%s", paths->kit);
    list_add_format(&command, "-I%s/common/include", paths->kit);
    if (ends_with(source, ".c")) list_add(&command, "-D_GNU_SOURCE");
  } else {
    // Lines, but no variables. With DWARF 5, addr2line and ld give a file's first function the
    // wrong file name.
    add_host_flags(&command, build->target, "-gdwarf-4 -g1");
    if (ends_with(source, ".c"))
      add_host_flags(&command, build->target, "-Wall -Werror=implicit-function-declaration");
    if (build->sanitize) {
      add_host_flags(&command, build->target, SANITIZERS);
      add_host_flags(&command, build->target, "-fsanitize-recover=address");
    }
    list_add_all(&command, &build->flags);
  }
  list_add(&command, "-c");
  list_add_format(&command, "%s%s", source[0] == '-' ? "./" : "", source);
  return command;
}

StringList link_command(const Toolchain *toolchain, const Build *build, const StringList *objects) {
  StringList command = begin_command(toolchain, build->target);
  if (build->sanitize) add_host_flags(&command, build->target, SANITIZERS);
  if (build->target == TARGET_PLUGIN) list_add(&command, "-shared");
  if (needs_nvcc(build->target)) {
    list_add(&command, "--no-device-link");
    list_add(&command, build->target == TARGET_GPU ? "-cudart=static" : "-cudart=none");
    list_add_format(&command, "-L%s/lib", toolchain->toolkit_folder); // pip's and conda's layout
  }
  list_add_all(&command, objects);
  list_add_all(&command, &build->link_flags);
  list_add_words(&command, "-lm -ldl -lpthread");
  return command;
}
