// A kernel launch. A kernel that waits for something outside itself is put aside, and resumed
// during later requests.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/base/memory.h"
#include "common/diag/student_code.h"
#include "common/emulator/device/host_waits.h"
#include "common/emulator/device/launch_limits.h"
#include "common/emulator/device/queue.h"

enum { GRID_WORKSPACE_BYTES = 8, HEAP_GRAIN = 16 };

// The warp instructions for which a kernel may poll before the host goes on. One that is put aside
// is checked less, so at first that is long, and longer still if its blocks can only be polling
// each other.
enum { FIRST_PATIENCE = 1 << 26, FIRST_PATIENCE_FOR_HOST = 1 << 22, LATER_PATIENCE = 1 << 17 };

typedef struct {
  LaunchArguments shape;
  uint32_t resident_blocks;
  max_align_t parameters[];
} LaunchCommand;

typedef struct {
  Driver *driver;
  int device;
  uint64_t heap_limit_bytes;
  MemoryRegion *workspace; // of a cooperative launch
  ObservedLaunch *launch;
  Findings overruns; // of the unoptimized code
} LaunchUnderWay;

static const LoadedKernel *kernel_of(const Driver *driver, const QueuedCommand *queued) {
  const LaunchCommand *command = queued->command.arguments;
  return &driver->modules.kernels[command->shape.kernel];
}

static uint64_t heap_cost(uint64_t size) { return (size / HEAP_GRAIN + 1) * HEAP_GRAIN; }

static uint64_t heap_allocate(void *context, uint64_t size) {
  const LaunchUnderWay *owner = context;
  uint64_t *heap_bytes = &owner->driver->contexts[owner->device].heap_bytes;
  if (size >= LARGEST_RANGE_BYTES || *heap_bytes + heap_cost(size) > owner->heap_limit_bytes)
    return 0;
  const MemoryRegion *region =
      regions_allocate(&owner->driver->regions, owner->device, ALLOCATION_HEAP, size, 0);
  if (!region) return 0;
  *heap_bytes += heap_cost(size);
  return region->allocation->address;
}

static bool heap_free(void *context, uint64_t address) {
  Driver *driver = ((const LaunchUnderWay *)context)->driver;
  MemoryRegion *region = regions_find(&driver->regions, address);
  if (!region || region->allocation->kind != ALLOCATION_HEAP || region->allocation->freed ||
      region->allocation->address != address)
    return false;
  driver->contexts[region->device].heap_bytes -= heap_cost(region->allocation->size);
  regions_release(&driver->regions, region, 0);
  return true;
}

static void show_progress(const Launch *launch, uint64_t block, unsigned seconds) {
  dprintf(PROGRESS_DESCRIPTOR,
          "gpulab: kernel %s is still running after %u s, in block %" PRIu64 " of %" PRIu64 "\n",
          launch->name, seconds, block, dim3_volume(launch->grid));
}

// Returns false if there is no memory for it.
static bool start(Driver *driver, QueuedCommand *queued) {
  const LaunchCommand *command = queued->command.arguments;
  const LoadedKernel *loaded = kernel_of(driver, queued);
  const DeviceContext *context = context_of(driver, queued->stream);
  MemoryRegion *workspace = NULL;
  if (command->shape.is_cooperative) {
    workspace = regions_allocate(&driver->regions, loaded->device, ALLOCATION_VARIABLE,
                                 GRID_WORKSPACE_BYTES, 0);
    if (!workspace) return false;
  }
  LaunchUnderWay *under_way = queued->progress = allocate(1, sizeof *under_way);
  *under_way = (LaunchUnderWay){driver, loaded->device, command->shape.heap_limit_bytes,
                                .workspace = workspace};
  LaunchContext launch = {
      .launch = {.kernel = loaded->kernel,
                 .name = loaded->name,
                 .grid = dim3_of(command->shape.grid),
                 .block = dim3_of(command->shape.block),
                 .dynamic_shared_bytes = (uint32_t)command->shape.shared_bytes,
                 .parameters = command->parameters,
                 .memory = driver->regions.space,
                 .heap = {under_way, heap_allocate, heap_free},
                 .grid_workspace = workspace ? workspace->allocation->address : 0,
                 .multiprocessors = context_attribute(context, ATTRIBUTE_MultiProcessorCount),
                 .resident_blocks = command->resident_blocks,
                 .hang_seconds = driver->setup.hang_seconds,
                 .stack_bytes = command->shape.stack_limit_bytes,
                 .show_progress = driver->setup.shows_progress ? show_progress : NULL,
                 .is_sampled = driver->setup.samples_blocks,
                 .instruction_limit = driver->setup.instruction_limit,
                 .start_nanoseconds = (uint64_t)(queued->clock.seconds * 1e9)},
      .card = context->profile,
      .resources = loaded->resources,
      .host_site = queued->command.site,
      .wants_footprint = driver->streams.stream_count || driver->regions.has_had_shared_memory ||
                         driver->setup.device_count > 1};
  // A first block that has neighbours is a full one, and so passes guards that a lone one does not.
  unsigned wide_axes = 1u << ((launch.launch.grid.x > 1) + 2 * (launch.launch.grid.y > 1));
  if (!(loaded->wide_axes_tried & wide_axes) && !loaded->can_signal_host && !loaded->device)
    unoptimized_try(&driver->unoptimized, &driver->regions, loaded->module, &launch.launch,
                    &under_way->overruns);
  driver->modules.kernels[command->shape.kernel].wide_axes_tried |= wide_axes;
  under_way->launch = observed_launch_start(driver->observers, &launch);
  return true;
}

static void take_fault(Driver *driver, const QueuedCommand *queued, const Fault *fault) {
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
  const LoadedKernel *loaded = kernel_of(driver, queued);
  Place place =
      fault->site ? student_place(fault->site->location) : place_on_host(queued->command.site);
  FindingKind kind = outcomes[fault->kind].kind;
  context_of(driver, queued->stream)->fault = outcomes[fault->kind].status;
  if (fault->kind == FAULT_UNSUPPORTED) {
    driver_refuse_feature(driver, place, fault->message);
  } else if (fault->kind == FAULT_ASSERT) {
    text_append(&driver->output.errors, "%s%s", fault->message,
                ends_with(fault->message, "\n") ? "" : "\n");
  } else if (kind == FINDING_KIND_COUNT) {
    text_append(&driver->output.errors, "%s:%u: kernel %s stopped: %s\n",
                place.file ? place.file : "(unknown)", place.line, loaded->name, fault->message);
  } else if (driver->setup.skip_checks) { // the checks have said it better
    Finding finding = finding_make(kind, place, "%s", fault->message);
    finding.kernel = copy_string(loaded->name);
    finding_set_remedy(&finding, "Run it with the checks on to learn more.");
    findings_add(&driver->findings, finding);
  }
}

// A kernel that raises a flag in host memory tells a polling host that it, and all before it, is
// done.
static bool raises_flag_for_host(const Driver *driver, const LoadedKernel *loaded,
                                 const Footprint *footprint) {
  for (size_t i = 0; loaded->can_signal_host && i < footprint->count; i++) {
    const MemoryRegion *region = regions_find(&driver->regions, footprint->touches[i].address);
    if (footprint->touches[i].kind != TOUCH_READ && region && region->kind != MEMORY_DEVICE)
      return true;
  }
  return false;
}

static void end(Driver *driver, QueuedCommand *queued, bool as_hang) {
  const LoadedKernel *loaded = kernel_of(driver, queued);
  LaunchUnderWay *under_way = queued->progress;
  LaunchReport report = observed_launch_finish(under_way->launch, as_hang);
  if (under_way->workspace) regions_release(&driver->regions, under_way->workspace, 0);
  if (!findings_error_count(&driver->findings))
    findings_merge(&driver->findings, &under_way->overruns);
  findings_free(&under_way->overruns);
  free(under_way);

  driver->usage.launches++;
  if (driver->usage.most_bytes_written_by_a_launch < report.traffic.written)
    driver->usage.most_bytes_written_by_a_launch = report.traffic.written;
  kernel_output_add(&driver->output, loaded->name, &report.result.output,
                    report.result.lost_output);
  text_free(&report.result.output);
  if (report.result.fault.kind != FAULT_NONE) take_fault(driver, queued, &report.result.fault);

  // Any work that has finished meanwhile may be what it was waiting for.
  bool has_waited = queued->state != COMMAND_QUEUED;
  if (has_waited) {
    StreamClock meanwhile = streams_after_all(&driver->streams, driver->setup.device_count);
    stream_clock_join_ticks(&queued->clock, &meanwhile);
  }
  queued->work = (DeviceWork){.footprint = report.footprint,
                              .is_worth_timing = true,
                              .has_written = true,
                              .has_fence = loaded->has_fence,
                              .polls = has_waited || loaded->can_poll_host};
  snprintf(queued->work.origin.name, sizeof queued->work.origin.name, "kernel %s", loaded->name);
  queued->cost = (CommandCost){COST_KERNEL, .warp_instructions = report.result.instructions,
                               .estimated_seconds = report.seconds};
  queued->signals_host = raises_flag_for_host(driver, loaded, &report.footprint);
}

static CommandState run(Driver *driver, QueuedCommand *queued) {
  const LoadedKernel *loaded = kernel_of(driver, queued);
  bool is_new = queued->state == COMMAND_QUEUED;
  if (is_new && !start(driver, queued)) {
    context_of(driver, queued->stream)->fault = STATUS_OUT_OF_MEMORY;
    return COMMAND_DONE;
  }
  const LaunchUnderWay *under_way = queued->progress;
  uint64_t first_patience = loaded->can_poll_host ? FIRST_PATIENCE_FOR_HOST : FIRST_PATIENCE;
  LaunchProgress progress =
      observed_launch_resume(under_way->launch, is_new ? first_patience : LATER_PATIENCE);
  if (progress.is_finished) {
    end(driver, queued, false);
    return COMMAND_DONE;
  }
  if (is_new && loaded->can_signal_host) signal_host(driver, &queued->clock); // that it has begun
  if (progress.has_written) return COMMAND_ADVANCING;
  return progress.is_stalled ? COMMAND_STALLED : COMMAND_POLLING;
}

static const CommandKind LAUNCH = {.run = run, .stop = end};

CudaStatus answer_launch(const ApiCall *call) {
  const LoadedKernel *loaded = call_kernel(call);
  if (!loaded) return STATUS_INVALID_FUNCTION;
  Stream *stream = call_stream(call);
  if (!stream) return STATUS_INVALID_HANDLE;
  CudaStatus status = check_launch(call, loaded, stream);
  if (status) return status;

  size_t bytes = sizeof(LaunchCommand) + loaded->kernel->parameter_bytes;
  LaunchCommand *command = allocate(1, bytes);
  command->shape = call->request->launch;
  command->resident_blocks = resident_blocks(call, loaded);
  memcpy(command->parameters, call->driver->window, loaded->kernel->parameter_bytes);
  status = call_submit(call, stream, &LAUNCH, command, bytes);
  free(command);
  return status;
}
