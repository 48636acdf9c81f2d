// Turns sources into programs: in parallel, and through a cache.
#pragma once

#include "grader/backend/build/toolchain.h"
#include "grader/os/string_list.h"

typedef enum {
  TARGET_CPU,      // a C program with OpenMP, for this processor
  TARGET_GPU,      // a CUDA program with the real runtime
  TARGET_EMULATOR, // a CUDA program with the cudart shim
  TARGET_PLUGIN,   // a C library for the grader itself to load
} Target;

// The emulator always gets code for this capability, so that counts agree on every machine.
enum { EMULATED_CAPABILITY = 80 };

typedef enum {
  BUILD_DONE,
  BUILD_COMPILE_ERROR,
  BUILD_LINK_ERROR,
  BUILD_FAULT, // the compiler, the machine or the kit's own code is to blame
} BuildStatus;

typedef struct {
  Target target;
  int capability;         // of CUDA targets: 86 is compute capability 8.6
  bool sanitize;          // checks the host code of `sources` with ASan and UBSan
  StringList sources;     // the user's .cu, .c and .cpp files
  StringList flags;       // for compiling them, such as -I and -D
  StringList kit_sources; // the kit's own; an error in one is a fault
  StringList link_flags;

  // Set by build_all.
  BuildStatus status;
  char *program;       // a file in the cache, if the build is done
  StringList included; // every file that compiling `sources` read
  Text log;            // what the compilers said about `sources`, or the cause of a fault
} Build;

void build_all(const Paths *paths, const Toolchain *toolchain, Build *const *builds, size_t count);
void build_free(Build *build);
