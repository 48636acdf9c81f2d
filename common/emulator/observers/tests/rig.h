// Launches the kernels in kernels/ under the checks, with the buffers that case.h describes.
#pragma once

#include "common/emulator/ir/module.h"
#include "common/emulator/observers/observers.h"

#define RIG_KERNEL_FOLDER "common/emulator/observers/tests/kernels"

enum { RIG_ZEROS, RIG_RAMP, RIG_FRESH, RIG_FREED, RIG_BUFFER_COUNT };
enum { RIG_BUFFER_INTS = 4096, RIG_BUFFER_BYTES = RIG_BUFFER_INTS * sizeof(int) };

// Must not be moved once open.
typedef struct {
  AddressSpace *memory;
  Module *module;
  Observers *observers;
  Findings findings;
  Counters counters;
  uint64_t buffers[RIG_BUFFER_COUNT + 1]; // a kernel's parameters; the last is a host pointer
} ObserverRig;

// The compiled kernels lie in a folder beside the test program.
void rig_find_kernels(const char *program);

// `file` is a source in kernels/, without its ".cu".
void rig_open(ObserverRig *rig, const char *file);
void rig_open_with(ObserverRig *rig, const char *file, const Observer *const *list,
                   bool skip_checks);
void rig_close(ObserverRig *rig);

// An uninitialized buffer of ints.
Allocation *rig_allocate(ObserverRig *rig, const char *name, uint64_t bytes);

LaunchContext rig_prepare(ObserverRig *rig, const char *kernel, uint32_t blocks, uint32_t threads);
Fault rig_launch(ObserverRig *rig, const char *kernel, uint32_t blocks, uint32_t threads,
                 Footprint *footprint);

// As a copy from pageable memory does.
void rig_host_wrote(ObserverRig *rig, uint64_t address, uint64_t bytes);

// As a copy of all the buffers to the host does.
void rig_download(ObserverRig *rig);

// Below `limit`, and the same sequence in every run.
uint32_t rig_random(uint32_t limit);
