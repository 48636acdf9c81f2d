// Loads PTX and runs its kernels without a device process, for the tests and the fuzzer.
#pragma once

#include "common/emulator/exec/observer.h"
#include "common/emulator/exec/run.h"
#include "common/emulator/ir/module.h"

typedef struct {
  AddressSpace *memory;
  Module *module; // NULL if the PTX was refused
  Text error;
} LaunchRig;

LaunchRig rig_load(const char *ptx, size_t length);
void rig_free(LaunchRig *rig);

// Runs every kernel of arbitrary text for a short while. It must neither crash nor hang.
void rig_try_anything(const char *bytes, size_t length);
