#include "common/emulator/device/launch_calls.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/base/memory.h"
#include "common/diag/student_code.h"
#include "common/emulator/card/occupancy.h"
#include "common/emulator/device/call.h"
#include "common/emulator/exec/run.h"

enum { GRID_WORKSPACE_BYTES = 8, HEAP_GRAIN = 16 };

static Dim3 dim3_of(const uint32_t sizes[3]) { return (Dim3){sizes[0], sizes[1], sizes[2]}; }

static uint32_t resident_blocks(const ApiCall *call, const LoadedKernel *loaded) {
  const LaunchArguments *asked = &call->request->launch;
  return card_attribute(call->card, ATTRIBUTE_MultiProcessorCount) *
         occupancy_of(call->card->profile, loaded->resources,
                      (uint32_t)dim3_volume(dim3_of(asked->block)),
                      loaded->kernel->static_shared_bytes + asked->shared_bytes)
             .blocks;
}

// Each objection is NULL if there is none; the caller frees anything else.
static char *objection_to_sizes(const Card *card, const char *what, const char *unit,
                                const uint32_t sizes[3], Attribute first_limit) {
  for (int axis = 0; axis < 3; axis++) {
    uint32_t limit = card_attribute(card, first_limit + axis);
    if (sizes[axis] == 0)
      return format_string("the %s has no %s: its %c size is 0", what, unit, 'x' + axis);
    if (sizes[axis] > limit)
      return format_string("the %s's %c size is %u %s, but the limit is %u", what, 'x' + axis,
                           sizes[axis], unit, limit);
  }
  return NULL;
}

static char *objection_to_shape(const ApiCall *call) {
  const uint32_t *grid = call->request->launch.grid, *block = call->request->launch.block;
  char *objection = objection_to_sizes(call->card, "grid", "blocks", grid, ATTRIBUTE_MaxGridDimX);
  if (!objection)
    objection = objection_to_sizes(call->card, "block", "threads", block, ATTRIBUTE_MaxBlockDimX);
  uint64_t threads = dim3_volume(dim3_of(block));
  uint32_t limit = card_attribute(call->card, ATTRIBUTE_MaxThreadsPerBlock);
  if (objection || threads <= limit) return objection;
  return format_string("a block of %u x %u x %u has %" PRIu64 " threads, but the limit is %u",
                       block[0], block[1], block[2], threads, limit);
}

static char *objection_to_resources(const ApiCall *call, const LoadedKernel *loaded) {
  const LaunchArguments *asked = &call->request->launch;
  const Kernel *kernel = loaded->kernel;
  uint64_t threads = dim3_volume(dim3_of(asked->block));
  uint32_t shared_limit = card_attribute(call->card, ATTRIBUTE_MaxSharedMemoryPerBlock);
  if (kernel->max_threads && threads > kernel->max_threads)
    return format_string("a block has %" PRIu64 " threads, but __launch_bounds__ allows %u",
                         threads, kernel->max_threads);
  if (kernel->static_shared_bytes > shared_limit)
    return format_string("its __shared__ arrays take %u bytes, but this card allows a block %u",
                         kernel->static_shared_bytes, shared_limit);
  if (asked->shared_bytes > loaded->max_dynamic_shared_bytes)
    return format_string("it asks for %" PRIu64 " bytes of dynamic shared memory, but the limit "
                         "for this kernel is %u",
                         asked->shared_bytes, loaded->max_dynamic_shared_bytes);
  return NULL;
}

static char *objection_to_registers(const ApiCall *call, const LoadedKernel *loaded) {
  const Profile *profile = call->card->profile;
  uint32_t threads = (uint32_t)dim3_volume(dim3_of(call->request->launch.block));
  if (!occupancy_lacks_registers(profile, loaded->resources, threads)) return NULL;
  return format_string(
      "each thread needs about %u registers, so a block can have only about %u threads, "
      "not %u. Use a smaller block, or keep less in each thread",
      loaded->resources.registers, occupancy_max_threads(profile, loaded->resources), threads);
}

static CudaStatus refuse_launch(const ApiCall *call, const LoadedKernel *loaded, CudaStatus status,
                                char *objection) {
  Finding finding = call_failure(call, FINDING_API_ERROR, status, "%s", objection);
  finding_set_remedy(
      &finding,
      "Kernel %s did not run at all. A launch is <<<blocks, threads in each>>>, and "
      "fails in silence: call cudaGetLastError after it.%s",
      loaded->name,
      dim3_volume(dim3_of(call->request->launch.grid))
          ? ""
          : " Round the number of blocks up, and skip the launch if there is no work.");
  call_report(call, finding);
  free(objection);
  return status;
}

static CudaStatus check_launch(const ApiCall *call, const LoadedKernel *loaded,
                               const Handle *stream) {
  const LaunchArguments *asked = &call->request->launch;
  if (stream->options.device != call->request->device)
    return call_misuse(call, STATUS_INVALID_HANDLE,
                       "the stream belongs to device %d, but the current device is %d",
                       stream->options.device, call->request->device);
  CudaStatus bad_shape =
      call->machine->runtime_version < 13000 ? STATUS_INVALID_CONFIGURATION : STATUS_INVALID_VALUE;
  char *objection = objection_to_shape(call);
  if (objection) return refuse_launch(call, loaded, bad_shape, objection);
  objection = objection_to_resources(call, loaded);
  if (objection) return refuse_launch(call, loaded, STATUS_INVALID_VALUE, objection);
  objection = objection_to_registers(call, loaded);
  if (objection) return refuse_launch(call, loaded, STATUS_OUT_OF_RESOURCES, objection);
  if (!asked->is_cooperative) return STATUS_SUCCESS;
  if (!card_attribute(call->card, ATTRIBUTE_CooperativeLaunch)) return STATUS_NOT_SUPPORTED;
  uint64_t blocks = dim3_volume(dim3_of(asked->grid));
  uint32_t most = resident_blocks(call, loaded);
  if (blocks <= most) return STATUS_SUCCESS;
  return call_misuse(call, STATUS_COOPERATIVE_TOO_LARGE,
                     "all %" PRIu64 " blocks must run at once, but this card holds %u", blocks,
                     most);
}

static uint64_t heap_cost(uint64_t size) { return (size / HEAP_GRAIN + 1) * HEAP_GRAIN; }

static uint64_t heap_allocate(void *context, uint64_t size, const Site *site) {
  (void)site;
  const ApiCall *call = context;
  if (size >= DEVICE_RANGE_BYTES ||
      call->card->heap_bytes + heap_cost(size) > call->request->launch.heap_limit_bytes)
    return 0;
  const MemoryRegion *region =
      regions_allocate(call->machine, call->request->device, ALLOCATION_HEAP, size, 0);
  if (!region) return 0;
  call->card->heap_bytes += heap_cost(size);
  return region->allocation->address;
}

static bool heap_free(void *context, uint64_t address, const Site *site) {
  (void)site;
  const ApiCall *call = context;
  MemoryRegion *region = regions_find(&call->machine->regions, address);
  if (!region || region->allocation->kind != ALLOCATION_HEAP || region->allocation->freed ||
      region->allocation->address != address)
    return false;
  call->machine->cards[region->device].heap_bytes -= heap_cost(region->allocation->size);
  regions_release(call->machine, region, 0);
  return true;
}

static void take_fault(const ApiCall *call, const LoadedKernel *loaded, const Fault *fault) {
  static const struct {
    CudaStatus status;
    FindingKind kind; // FINDING_KIND_COUNT if no kind fits
  } outcomes[] = {
      [FAULT_ILLEGAL_ADDRESS] = {STATUS_ILLEGAL_ADDRESS, FINDING_OUT_OF_BOUNDS},
      [FAULT_MISALIGNED_ADDRESS] = {STATUS_MISALIGNED_ADDRESS, FINDING_MISALIGNED},
      [FAULT_ASSERT] = {STATUS_ASSERT, FINDING_KIND_COUNT},
      [FAULT_TRAP] = {STATUS_LAUNCH_FAILURE, FINDING_KIND_COUNT},
      [FAULT_ILLEGAL_INSTRUCTION] = {STATUS_ILLEGAL_INSTRUCTION, FINDING_KIND_COUNT},
      [FAULT_STACK_OVERFLOW] = {STATUS_ILLEGAL_ADDRESS, FINDING_OUT_OF_BOUNDS},
      [FAULT_HANG] = {STATUS_LAUNCH_TIMEOUT, FINDING_HANG},
      [FAULT_DEADLOCK] = {STATUS_LAUNCH_TIMEOUT, FINDING_BARRIER},
      [FAULT_UNSUPPORTED] = {STATUS_NOT_SUPPORTED, FINDING_KIND_COUNT},
  };
  Machine *machine = call->machine;
  Place place = fault->site ? student_place(fault->site->location) : place_on_host(call_site(call));
  FindingKind kind = outcomes[fault->kind].kind;
  call->card->fault = outcomes[fault->kind].status;
  if (fault->kind == FAULT_UNSUPPORTED) {
    call_unsupported(call, place, fault->message);
  } else if (fault->kind == FAULT_ASSERT) {
    text_append(&machine->error_output, "%s%s", fault->message,
                ends_with(fault->message, "\n") ? "" : "\n");
  } else if (kind == FINDING_KIND_COUNT) {
    text_append(&machine->error_output, "%s:%u: kernel %s stopped: %s\n",
                place.file ? place.file : "(unknown)", place.line, loaded->name, fault->message);
  } else if (machine->setup.skip_checks) { // the checks have said it better
    Finding finding = finding_make(kind, place, "%s", fault->message);
    finding.kernel = copy_string(loaded->name);
    finding_set_remedy(&finding, "Run it with the checks on to learn more.");
    findings_add(&machine->findings, finding);
  }
}

// A memory-bound kernel is slower than this on any real card.
static double modelled_seconds(const Card *card, uint64_t warp_instructions) {
  double lanes_per_second = 1e3 * card_attribute(card, ATTRIBUTE_ClockRate) *
                            card_attribute(card, ATTRIBUTE_MultiProcessorCount) *
                            card->profile->cores_per_multiprocessor;
  return card->profile->launch_latency_seconds +
         (double)warp_instructions * WARP_LANES / lanes_per_second;
}

// A kernel that raises a flag in host memory tells a polling host that it, and all before it, is
// done.
static bool raises_flag_for_host(const Machine *machine, const LoadedKernel *loaded,
                                 const Footprint *footprint) {
  for (size_t i = 0; loaded->can_signal_host && i < footprint->count; i++) {
    const MemoryRegion *region = regions_find(&machine->regions, footprint->touches[i].address);
    if (footprint->touches[i].kind != TOUCH_READ && region && region->kind != MEMORY_DEVICE)
      return true;
  }
  return false;
}

static void run(const ApiCall *call, const LoadedKernel *loaded, Handle *stream, Launch *launch) {
  Machine *machine = call->machine;
  Work work = {.is_worth_timing = true, .has_written = true, .has_fence = loaded->has_fence};
  snprintf(work.name, sizeof work.name, "kernel %s", loaded->name);
  bool can_race = machine->timeline.stream_count || machine->regions.has_had_shared_memory ||
                  machine->setup.device_count > 1;
  LaunchContext context = {.launch = *launch,
                           .card = call->card->profile,
                           .host_site = call_site(call),
                           .wants_footprint = can_race};
  LaunchReport report = observers_run_launch(machine->observers, &context);
  LaunchResult result = report.result;
  work.footprint = report.footprint;

  machine->usage.launches++;
  uint64_t written = report.traffic.written;
  if (machine->usage.most_bytes_written_by_a_launch < written)
    machine->usage.most_bytes_written_by_a_launch = written;
  if (result.output.length &&
      machine->output.length + result.output.length <= MAX_WAITING_OUTPUT_BYTES)
    text_append_bytes(&machine->output, result.output.bytes, result.output.length);
  text_free(&result.output);
  if (result.fault.kind != FAULT_NONE) take_fault(call, loaded, &result.fault);
  bool signals_host = raises_flag_for_host(machine, loaded, &work.footprint);
  history_add(call, stream, work, ENGINE_COMPUTE,
              modelled_seconds(call->card, result.instructions));
  if (signals_host) timeline_host_may_know(machine, stream);
}

CudaStatus launch_kernel(const ApiCall *call) {
  Machine *machine = call->machine;
  const LaunchArguments *asked = &call->request->launch;
  const LoadedKernel *loaded = modules_requested_kernel(call);
  if (!loaded) return STATUS_INVALID_FUNCTION;
  Handle *stream = timeline_find_stream(call);
  if (!stream) return STATUS_INVALID_HANDLE;
  CudaStatus status = check_launch(call, loaded, stream);
  if (status || call->card->fault) return status;

  MemoryRegion *workspace = NULL;
  if (asked->is_cooperative) {
    workspace = regions_allocate(machine, call->request->device, ALLOCATION_VARIABLE,
                                 GRID_WORKSPACE_BYTES, 0);
    if (!workspace) return STATUS_OUT_OF_MEMORY;
  }
  // The program could change the window while the kernel runs.
  uint32_t parameter_bytes = loaded->kernel->parameter_bytes;
  void *parameters = memcpy(allocate(parameter_bytes + 1, 1), machine->window, parameter_bytes);
  Launch launch = {.kernel = loaded->kernel,
                   .name = loaded->name,
                   .grid = dim3_of(asked->grid),
                   .block = dim3_of(asked->block),
                   .dynamic_shared_bytes = (uint32_t)asked->shared_bytes,
                   .parameters = parameters,
                   .memory = machine->regions.space,
                   .heap = {(void *)call, heap_allocate, heap_free},
                   .grid_workspace = workspace ? workspace->allocation->address : 0,
                   .multiprocessors = card_attribute(call->card, ATTRIBUTE_MultiProcessorCount),
                   .resident_blocks = resident_blocks(call, loaded),
                   .max_workers = machine->setup.threads,
                   .instruction_limit = machine->setup.instruction_limit,
                   .start_nanoseconds =
                       (uint64_t)(timeline_next_moment(&machine->timeline, stream).seconds * 1e9)};
  run(call, loaded, stream, &launch);
  free(parameters);
  if (workspace) regions_release(machine, workspace, 0);
  return STATUS_SUCCESS;
}

CudaStatus launch_get_occupancy(const ApiCall *call) {
  const LaunchArguments *asked = &call->request->launch;
  const LoadedKernel *loaded = modules_requested_kernel(call);
  if (!loaded) return STATUS_INVALID_FUNCTION;
  if ((int32_t)asked->block[0] <= 0)
    return call_misuse(call, STATUS_INVALID_VALUE, "a block must have at least one thread");
  const Kernel *kernel = loaded->kernel;
  if (asked->shared_bytes <= loaded->max_dynamic_shared_bytes)
    call->reply->number = occupancy_of(call->card->profile, loaded->resources, asked->block[0],
                                       kernel->static_shared_bytes + asked->shared_bytes)
                              .blocks;
  return STATUS_SUCCESS;
}

CudaStatus launch_send_output(const ApiCall *call) {
  Machine *machine = call->machine;
  Text *text = machine->output.length ? &machine->output : &machine->error_output;
  size_t count = text->length < WINDOW_BYTES ? text->length : WINDOW_BYTES;
  if (count) {
    memcpy(machine->window, text->bytes, count);
    text->length -= count;
    memmove(text->bytes, text->bytes + count, text->length + 1);
  }
  call->reply->output.bytes = (uint32_t)count;
  call->reply->output.is_error = text == &machine->error_output;
  call->reply->has_output = machine->output.length || machine->error_output.length;
  return STATUS_SUCCESS;
}
