#include "common/emulator/device/modules.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/base/memory.h"
#include "common/emulator/card/occupancy.h"
#include "common/emulator/device/call.h"
#include "common/emulator/observers/shared/names.h"
#include "common/emulator/ptx/cubin.h"
#include "common/emulator/ptx/fatbin.h"

void modules_free(Modules *modules) {
  for (size_t i = 0; i < modules->count; i++) {
    text_free(&modules->items[i].ptx);
    text_free(&modules->items[i].cubin);
    for (int device = 0; device < MAX_DEVICES; device++)
      if (modules->items[i].on_card[device]) module_free(modules->items[i].on_card[device]);
  }
  for (size_t i = 0; i < modules->kernel_count; i++) free(modules->kernels[i].name);
  text_free(&modules->incoming);
  free(modules->items);
  free(modules->kernels);
}

// nvcc accepted this code, so whatever is wrong with it is the emulator's shortcoming.
static CudaStatus refuse_code(const ApiCall *call, Text *error) {
  char *feature = format_string("this program's GPU code: %s", text_string(error));
  CudaStatus status = call_unsupported(call, place_on_host(call_site(call)), feature);
  free(feature);
  text_free(error);
  return status;
}

CudaStatus modules_add_bytes(const ApiCall *call) {
  Text *incoming = &call->machine->modules.incoming;
  uint32_t bytes = call->request->bytes;
  if (bytes > WINDOW_BYTES) return STATUS_INVALID_VALUE;
  if (incoming->length + bytes > MAX_FAT_BINARY_BYTES)
    return call_unsupported(call, (Place){0}, "more than 256 MiB of GPU code in one file");
  text_append_bytes(incoming, call->machine->window, bytes);
  return STATUS_SUCCESS;
}

CudaStatus modules_create(const ApiCall *call) {
  Modules *modules = &call->machine->modules;
  if (modules->count == MAX_MODULES)
    return call_unsupported(call, (Place){0}, "more than 1024 CUDA files in one program");
  Text ptx = {0}, cubin = {0}, error = {0};
  bool found = fatbin_extract(text_string(&modules->incoming), modules->incoming.length, &ptx,
                              &cubin, &error);
  text_free(&modules->incoming);
  if (!found) return refuse_code(call, &error);
  call->reply->number = modules->count;
  *APPEND(modules->items, modules->count) = (ProgramModule){.ptx = ptx, .cubin = cubin};
  return STATUS_SUCCESS;
}

static Module *on_any_card(const ProgramModule *program_module) {
  for (int device = 0; device < MAX_DEVICES; device++)
    if (program_module->on_card[device]) return program_module->on_card[device];
  return NULL;
}

// Managed variables belong to all cards, so those that are in use keep their values.
static void initialize_variables(Module *module, bool keep_managed) {
  size_t count;
  const ModuleVariable *variables = module_variables(module, &count);
  Text kept = {0};
  for (size_t i = 0; keep_managed && i < count; i++)
    if (variables[i].kind == ALLOCATION_MANAGED)
      text_append_bytes(&kept, variables[i].allocation->bytes, variables[i].size);
  module_initialize_variables(module);
  for (size_t i = 0, offset = 0; keep_managed && i < count; i++) {
    if (variables[i].kind != ALLOCATION_MANAGED) continue;
    memcpy(variables[i].allocation->bytes, text_string(&kept) + offset, variables[i].size);
    offset += variables[i].size;
  }
  text_free(&kept);
}

static Allocation *allocate_variable(const ApiCall *call, const ModuleVariable *variable) {
  MemoryRegion *region =
      regions_allocate(call->machine, call->request->device, variable->kind, variable->size, 0);
  if (!region) return NULL;
  AllocationLabel label = {0};
  char *name = name_of_variable(variable->name);
  snprintf(label.name, sizeof label.name, "%s", name);
  free(name);
  regions_set_label(call->machine, region, &label);
  return region->allocation;
}

static CudaStatus load(const ApiCall *call, ProgramModule *program_module) {
  Text error = {0};
  Module *module = module_load(program_module->ptx.bytes, program_module->ptx.length, &error);
  if (!module) return refuse_code(call, &error);
  Module *elsewhere = on_any_card(program_module);
  size_t count;
  ModuleVariable *variables = module_variables(module, &count);
  for (size_t i = 0; i < count; i++) {
    variables[i].allocation = elsewhere && variables[i].kind == ALLOCATION_MANAGED
                                  ? module_variables(elsewhere, &count)[i].allocation
                                  : allocate_variable(call, &variables[i]);
    if (variables[i].allocation) continue;
    module_free(module);
    return STATUS_OUT_OF_MEMORY;
  }
  initialize_variables(module, elsewhere != NULL);
  program_module->on_card[call->request->device] = module;
  return STATUS_SUCCESS;
}

static CudaStatus requested_module(const ApiCall *call, Module **module) {
  Modules *modules = &call->machine->modules;
  if (call->request->module >= modules->count) return STATUS_INVALID_VALUE;
  ProgramModule *program_module = &modules->items[call->request->module];
  CudaStatus status = STATUS_SUCCESS;
  if (!program_module->on_card[call->request->device]) status = load(call, program_module);
  *module = program_module->on_card[call->request->device];
  return status;
}

// Negative if the kernel's own arrays are already too much.
static int64_t shared_bytes_left(const Card *card, const Kernel *kernel, Attribute limit) {
  return (int64_t)card_attribute(card, limit) - kernel->static_shared_bytes;
}

static uint32_t usual_dynamic_shared_bytes(const Card *card, const Kernel *kernel) {
  int64_t left = shared_bytes_left(card, kernel, ATTRIBUTE_MaxSharedMemoryPerBlock);
  return left > 0 ? (uint32_t)left : 0;
}

void modules_reset_card(const ApiCall *call) {
  Modules *modules = &call->machine->modules;
  for (size_t m = 0; m < modules->count; m++) {
    Module *module = modules->items[m].on_card[call->request->device];
    if (!module) continue;
    size_t count;
    const ModuleVariable *variables = module_variables(module, &count);
    for (size_t i = 0; i < count; i++)
      if (variables[i].kind != ALLOCATION_MANAGED)
        memset(variables[i].allocation->bytes, 0, variables[i].size);
    initialize_variables(module, true);
  }
  for (size_t i = 0; i < modules->kernel_count; i++) {
    LoadedKernel *loaded = &modules->kernels[i];
    if (loaded->device == call->request->device)
      loaded->max_dynamic_shared_bytes = usual_dynamic_shared_bytes(call->card, loaded->kernel);
  }
}

CudaStatus modules_find_variable(const ApiCall *call) {
  Module *module;
  CudaStatus status = requested_module(call, &module);
  if (status) return status;
  char *name = call_window_string(call, MAX_SYMBOL_BYTES);
  size_t count, i = 0;
  const ModuleVariable *variables = module_variables(module, &count);
  while (i < count && strcmp(variables[i].name, name) != 0) i++;
  free(name);
  if (i == count)
    return call_misuse(call, STATUS_INVALID_SYMBOL, "the GPU code has no such variable");
  call->reply->memory =
      region_description(call->machine->regions.items[variables[i].allocation->index]);
  return STATUS_SUCCESS;
}

static LoadedKernel study_kernel(const ApiCall *call, Module *module, const Kernel *kernel) {
  const Text *cubin = &call->machine->modules.items[call->request->module].cubin;
  CubinKernel compiled = cubin_kernel(text_string(cubin), cubin->length, kernel->name);
  LoadedKernel loaded = {.kernel = kernel,
                         .resources = {compiled.registers, kernel->max_threads, compiled.barriers,
                                       kernel->architecture},
                         .name = name_of_kernel(kernel->name),
                         .device = call->request->device,
                         .max_dynamic_shared_bytes =
                             usual_dynamic_shared_bytes(call->card, kernel)};
  size_t count;
  const ModuleVariable *variables = module_variables(module, &count);
  for (size_t i = 0; i < count; i++)
    if (variables[i].kind == ALLOCATION_CONSTANT)
      loaded.constant_bytes += (uint32_t)variables[i].size;
  for (size_t i = 0; i < kernel->site_count; i++) {
    const Site *site = &kernel->sites[i];
    bool publishes =
        site->kind == SITE_STORE || site->kind == SITE_ATOMIC || site->kind == SITE_FENCE;
    if (!publishes || site->space == SPACE_SHARED || site->ordering == ORDER_WEAK) continue;
    loaded.has_fence |= site->ordering >= ORDER_RELEASE;
    loaded.can_signal_host |= site->ordering == ORDER_VOLATILE || site->scope == SCOPE_SYSTEM;
  }
  return loaded;
}

static void describe(const ApiCall *call, const LoadedKernel *loaded) {
  const Kernel *kernel = loaded->kernel;
  call->reply->kernel = (KernelDescription){
      .number = (uint32_t)(loaded - call->machine->modules.kernels),
      .parameter_count = (uint32_t)kernel->parameter_count,
      .parameter_bytes = kernel->parameter_bytes,
      .static_shared_bytes = kernel->static_shared_bytes,
      .max_dynamic_shared_bytes = loaded->max_dynamic_shared_bytes,
      .constant_bytes = loaded->constant_bytes,
      .local_bytes = kernel->local_bytes,
      .registers = occupancy_registers(call->card->profile, loaded->resources),
      .max_threads = occupancy_max_threads(call->card->profile, loaded->resources),
      .architecture = kernel->architecture};
}

CudaStatus modules_find_kernel(const ApiCall *call) {
  Modules *modules = &call->machine->modules;
  Module *module;
  CudaStatus status = requested_module(call, &module);
  if (status) return status;
  char *name = call_window_string(call, MAX_SYMBOL_BYTES);
  Text error = {0};
  const Kernel *kernel = module_kernel(module, name, &error);
  free(name);
  if (!kernel) return refuse_code(call, &error);
  if (kernel->parameter_count > MAX_KERNEL_PARAMETERS ||
      kernel->parameter_bytes > MAX_KERNEL_PARAMETER_BYTES)
    return call_unsupported(call, (Place){0}, "a kernel with so many parameters");

  size_t number = 0;
  while (number < modules->kernel_count && modules->kernels[number].kernel != kernel) number++;
  if (number == modules->kernel_count)
    *APPEND(modules->kernels, modules->kernel_count) = study_kernel(call, module, kernel);
  describe(call, &modules->kernels[number]);
  ParameterPlace *places = (ParameterPlace *)call->machine->window;
  for (size_t i = 0; i < kernel->parameter_count; i++)
    places[i] = (ParameterPlace){kernel->parameters[i].offset, kernel->parameters[i].size};
  return STATUS_SUCCESS;
}

LoadedKernel *modules_requested_kernel(const ApiCall *call) {
  Modules *modules = &call->machine->modules;
  uint32_t number = call->request->launch.kernel;
  if (number < modules->kernel_count && modules->kernels[number].device == call->request->device)
    return &modules->kernels[number];
  call_misuse(call, STATUS_INVALID_FUNCTION, "there is no such kernel");
  return NULL;
}

CudaStatus modules_describe_kernel(const ApiCall *call) {
  const LoadedKernel *loaded = modules_requested_kernel(call);
  if (!loaded) return STATUS_INVALID_FUNCTION;
  describe(call, loaded);
  return STATUS_SUCCESS;
}

CudaStatus modules_allow_shared(const ApiCall *call) {
  LoadedKernel *loaded = modules_requested_kernel(call);
  if (!loaded) return STATUS_INVALID_FUNCTION;
  int64_t most =
      shared_bytes_left(call->card, loaded->kernel, ATTRIBUTE_MaxSharedMemoryPerBlockOptin);
  int64_t bytes = (int64_t)call->request->launch.shared_bytes;
  if (bytes < 0 || bytes > most)
    return call_misuse(call, STATUS_INVALID_VALUE,
                       "it asks for %" PRId64 " bytes of dynamic shared memory, but this card can "
                       "give the kernel at most %" PRId64,
                       bytes, most);
  loaded->max_dynamic_shared_bytes = (uint32_t)bytes;
  return STATUS_SUCCESS;
}
