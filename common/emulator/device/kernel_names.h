// Gives each kernel the shortest name that no other kernel of the program has.
#pragma once

#include "common/emulator/ir/kernel.h"

// Further kernels are not taken into account.
enum { MAX_DECLARED_KERNELS = 1 << 16, MAX_DECLARED_SYMBOL_BYTES = 64 << 20 };

typedef struct {
  struct DeclaredKernel *items;
  size_t count, symbol_bytes;
} KernelNames;

// Adds symbols, each ended by a zero byte. All come before the first choice, so that a name does
// not depend on which kernels happen to run.
void kernel_names_declare(KernelNames *names, const char *symbols, size_t bytes);

// "scale", "left::scale", "scale(float*)", or for static ones "scale in a.cu". The caller frees it.
char *kernel_names_choose(KernelNames *names, const Kernel *kernel);

void kernel_names_free(KernelNames *names);
