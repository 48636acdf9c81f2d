#include "common/emulator/exec/tests/rig.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/emulator/ir/decoder.h"
#include "common/emulator/ptx/cubin.h"
#include "common/emulator/ptx/fatbin.h"

enum { TRIAL_BUFFER_BYTES = 4096, TRIAL_INSTRUCTIONS = 20000, TRIAL_LOCAL_BYTES = 16384 };

LaunchRig rig_load(const char *ptx, size_t length) {
  LaunchRig rig = {.memory = address_space_create()};
  rig.module = module_load(ptx, length, &rig.error);
  if (!rig.module) return rig;
  size_t count;
  ModuleVariable *variables = module_variables(rig.module, &count);
  for (size_t i = 0; i < count; i++) {
    variables[i].allocation =
        address_space_allocate(rig.memory, variables[i].kind, variables[i].size, NULL);
    if (variables[i].allocation) continue;
    module_free(rig.module);
    rig.module = NULL;
    return rig;
  }
  module_initialize_variables(rig.module);
  return rig;
}

void rig_free(LaunchRig *rig) {
  module_free(rig->module);
  address_space_destroy(rig->memory);
  text_free(&rig->error);
}

static const KernelObserver looker;

// Touches what an observer may, so that a sanitizer sees any of it that is not there.
static void look_at_access(void *context, const Access *access) {
  uint64_t *sum = context;
  observer_trace(&looker, &access->actor, access->start % 8 == 0);
  if (access->start % 12 == 0) observer_suspend(&access->actor);
  EACH_BIT (lane, access->actor.lanes) {
    *sum += access->memory[lane * access->lane_stride + access->deltas[lane] + access->size - 1] +
            observer_call_chain(&access->actor, (int)lane).count;
    if (access->actor.site->kind == SITE_STORE)
      *sum += access_stored_element(access, (int)lane, access->actor.site->element_count - 1);
  }
}

static void look_at_invalid_access(void *context, const InvalidAccess *invalid) {
  *(uint64_t *)context += invalid->actor.site->location->line;
}
static void look_at_step(void *context, const InstructionStep *step) {
  *(uint64_t *)context += step->actor.site->target;
}
static void look_at_sync(void *context, const WarpSync *sync) {
  *(uint64_t *)context += sync->actor.site->index;
}

static void look_before_step(void *context, const Actor *actor) {
  *(uint64_t *)context += actor->site->index;
}

static const KernelObserver looker = {.access = look_at_access,
                                      .local_access = look_at_access,
                                      .constant_access = look_at_access,
                                      .invalid_access = look_at_invalid_access,
                                      .before_step = look_before_step,
                                      .step = look_at_step,
                                      .warp_sync = look_at_sync};

// Every 8-byte parameter points to a buffer, and every other one is a small number.
static void try_kernel(LaunchRig *rig, const Kernel *kernel, bool observed) {
  Allocation *buffer =
      address_space_allocate(rig->memory, ALLOCATION_DEVICE, TRIAL_BUFFER_BYTES, NULL);
  uint8_t *parameters = allocate(kernel->parameter_bytes, 1);
  for (size_t i = 0; i < kernel->parameter_count; i++) {
    Variable parameter = kernel->parameters[i];
    uint64_t value = parameter.size == 8 ? buffer->address : 5;
    memcpy(parameters + parameter.offset, &value, parameter.size < 8 ? parameter.size : 8);
  }
  uint64_t sum = 0;
  LaunchResult result = launch_run(&(Launch){.kernel = kernel,
                                             .grid = {2, 1, 1},
                                             .block = {40, 1, 1},
                                             .dynamic_shared_bytes = 256,
                                             .parameters = parameters,
                                             .memory = rig->memory,
                                             .observers = {{&looker, &sum}},
                                             .observer_count = observed,
                                             .survives_errors = observed,
                                             .max_workers = 1,
                                             .instruction_limit = TRIAL_INSTRUCTIONS});
  text_free(&result.output);
  free(parameters);
}

void rig_try_anything(const char *bytes, size_t length) {
  Text extracted = {0}, cubin = {0}, error = {0};
  bool is_fatbin = fatbin_extract(bytes, length, &extracted, &cubin, &error);
  cubin_kernel(is_fatbin ? text_string(&cubin) : bytes, is_fatbin ? cubin.length : length, "k");
  text_free(&cubin);
  LaunchRig rig =
      is_fatbin ? rig_load(text_string(&extracted), extracted.length) : rig_load(bytes, length);
  for (size_t i = 0; rig.module && i < rig.module->ptx->function_count; i++) {
    const Kernel *kernel =
        module_kernel(rig.module, rig.module->ptx->functions[i]->symbol->name, &error);
    if (kernel && kernel->local_bytes <= TRIAL_LOCAL_BYTES) try_kernel(&rig, kernel, length % 2);
  }
  rig_free(&rig);
  text_free(&extracted);
  text_free(&error);
}
