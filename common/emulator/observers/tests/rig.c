#include "common/emulator/observers/tests/rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/io.h"
#include "common/emulator/observers/list.h"

enum { DYNAMIC_SHARED_BYTES = 256, INSTRUCTION_LIMIT = 1 << 20, GRID_WORKSPACE_BYTES = 8 };

static const char *test_program;

void rig_find_kernels(const char *program) { test_program = program; }

static void require(bool holds, const char *what) {
  if (holds) return;
  fprintf(stderr, "cannot set up the test: %s\n", what);
  abort();
}

static Allocation *allocate_checked(ObserverRig *rig, AllocationKind kind, const char *name,
                                    uint64_t bytes) {
  Allocation *allocation = address_space_allocate(rig->memory, kind, bytes, NULL);
  require(allocation, name);
  observers_allocated(rig->observers, allocation, 0);
  observers_name_allocation(rig->observers, allocation, name, "int", sizeof(int));
  return allocation;
}

Allocation *rig_allocate(ObserverRig *rig, const char *name, uint64_t bytes) {
  return allocate_checked(rig, ALLOCATION_DEVICE, name, bytes);
}

static void load_module(ObserverRig *rig, const char *file) {
  const char *slash = strrchr(test_program, '/');
  char *path = format_string("%.*sobservers_kernels/%s.ptx",
                             slash ? (int)(slash + 1 - test_program) : 0, test_program, file);
  Text ptx = {0}, error = {0};
  require(read_file(path, SIZE_MAX, &ptx), path);
  rig->module = module_load(ptx.bytes, ptx.length, &error);
  require(rig->module, text_string(&error));
  size_t count;
  ModuleVariable *variables = module_variables(rig->module, &count);
  for (ModuleVariable *variable = variables; variable < variables + count; variable++)
    variable->allocation = allocate_checked(rig, variable->kind, variable->name, variable->size);
  module_initialize_variables(rig->module);
  text_free(&ptx);
  free(path);
}

void rig_host_wrote(ObserverRig *rig, uint64_t address, uint64_t bytes) {
  observers_host_copy(rig->observers, (HostCopy){.to = address, .bytes = bytes});
}

void rig_download(ObserverRig *rig) {
  for (int i = 0; i < RIG_FREED; i++)
    observers_host_copy(rig->observers,
                        (HostCopy){.from = rig->buffers[i], .bytes = RIG_BUFFER_BYTES});
}

void rig_open(ObserverRig *rig, const char *file) {
  rig_open_with(rig, file, OBSERVER_LIST, false);
}

void rig_open_with(ObserverRig *rig, const char *file, const Observer *const *list,
                   bool skip_checks) {
  static const char *const NAMES[RIG_BUFFER_COUNT] = {"zeros", "ramp", "fresh", "freed"};
  *rig = (ObserverRig){.memory = address_space_create()};
  ObserverSetup setup = {.memory = rig->memory,
                         .findings = &rig->findings,
                         .counters = &rig->counters,
                         .skip_checks = skip_checks};
  rig->observers = observers_create(&setup, list);
  rig->buffers[RIG_BUFFER_COUNT] = (uintptr_t)rig;
  load_module(rig, file);
  for (int i = 0; i < RIG_BUFFER_COUNT; i++) {
    Allocation *allocation = rig_allocate(rig, NAMES[i], RIG_BUFFER_BYTES);
    rig->buffers[i] = allocation->address;
    if (i != RIG_FRESH) rig_host_wrote(rig, allocation->address, RIG_BUFFER_BYTES);
    for (int n = 0; i == RIG_RAMP && n < RIG_BUFFER_INTS; n++) ((int *)allocation->bytes)[n] = n;
    if (i != RIG_FREED) continue;
    observers_freed(rig->observers, allocation, 0);
    address_space_free(rig->memory, allocation);
  }
}

void rig_close(ObserverRig *rig) {
  observers_destroy(rig->observers);
  findings_free(&rig->findings);
  counters_free(&rig->counters);
  module_free(rig->module);
  address_space_destroy(rig->memory);
}

LaunchContext rig_prepare(ObserverRig *rig, const char *kernel, uint32_t blocks, uint32_t threads) {
  Text error = {0};
  Launch launch = {.kernel = module_kernel(rig->module, kernel, &error),
                   .name = kernel,
                   .grid = {blocks, 1, 1},
                   .block = {threads, 1, 1},
                   .dynamic_shared_bytes = DYNAMIC_SHARED_BYTES,
                   .parameters = rig->buffers,
                   .memory = rig->memory,
                   .instruction_limit = INSTRUCTION_LIMIT};
  require(launch.kernel, text_string(&error));
  if (strstr(kernel, "grid_barrier"))
    launch.grid_workspace =
        allocate_checked(rig, ALLOCATION_VARIABLE, "workspace", GRID_WORKSPACE_BYTES)->address;
  return (LaunchContext){.launch = launch};
}

Fault rig_launch(ObserverRig *rig, const char *kernel, uint32_t blocks, uint32_t threads,
                 Footprint *footprint) {
  LaunchContext context = rig_prepare(rig, kernel, blocks, threads);
  context.wants_footprint = footprint;
  LaunchReport report = observers_run_launch(rig->observers, &context);
  if (footprint) *footprint = report.footprint;
  text_free(&report.result.output);
  return report.result.fault;
}

uint32_t rig_random(uint32_t limit) {
  static uint64_t state = 1;
  state = state * UINT64_C(6364136223846793005) + 1;
  return (uint32_t)(state >> 33) % limit;
}
