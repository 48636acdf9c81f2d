// The compilers at hand.
#pragma once

#include "grader/os/hash.h"
#include "grader/os/paths.h"

typedef struct {
  char *nvcc;           // NULL if there is none; may be a wrapper script
  char *nvcc_version;   // such as "13.0.88"
  char *toolkit_folder; // the one above the real compiler's
  Hash identity;        // changes whenever cached builds must not be reused
} Toolchain;

// Looks for nvcc at $NVCC alone if that is set; otherwise in the kit's own .toolkit/, on PATH,
// under $CUDA_HOME and $CUDA_PATH, and in the usual system folders.
Toolchain toolchain_find(const Paths *paths);
void toolchain_free(Toolchain *toolchain);

// Whether the file or folder came with the system or the toolkit, and so is not edited by hand.
bool toolchain_owns(const Toolchain *toolchain, const char *path);

extern const char NO_NVCC_ADVICE[];
