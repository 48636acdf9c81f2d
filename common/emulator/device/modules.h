// The program's PTX modules, loaded on each card that uses them, and their kernels and variables.
#pragma once

#include "common/emulator/abi/protocol.h"
#include "common/emulator/card/occupancy.h"
#include "common/emulator/ir/module.h"

struct ApiCall;

enum { MAX_MODULES = 1024, MAX_FAT_BINARY_BYTES = 256 << 20, MAX_SYMBOL_BYTES = 1 << 16 };

typedef struct {
  Text ptx, cubin;
  Module *on_card[MAX_DEVICES]; // each card has its own variables, but for managed ones
} ProgramModule;

// A kernel on one card.
typedef struct {
  const Kernel *kernel;
  char *name; // as the student spells it
  int device;
  uint32_t constant_bytes;
  KernelResources resources;
  uint32_t max_dynamic_shared_bytes; // cudaFuncSetAttribute can raise it
  bool has_fence;
  bool can_signal_host; // by a volatile store, or at the scope of the whole system
} LoadedKernel;

typedef struct {
  Text incoming;
  ProgramModule *items;
  size_t count;
  LoadedKernel *kernels;
  size_t kernel_count;
} Modules;

void modules_free(Modules *modules);

// Gives the variables and kernels of the request's card their first values again.
void modules_reset_card(const struct ApiCall *call);

// The kernel that a request's launch arguments name. Reports a bad one and returns NULL.
LoadedKernel *modules_requested_kernel(const struct ApiCall *call);

CudaStatus modules_add_bytes(const struct ApiCall *call);
CudaStatus modules_create(const struct ApiCall *call);
CudaStatus modules_find_variable(const struct ApiCall *call);
CudaStatus modules_find_kernel(const struct ApiCall *call);
CudaStatus modules_describe_kernel(const struct ApiCall *call);
CudaStatus modules_allow_shared(const struct ApiCall *call);
