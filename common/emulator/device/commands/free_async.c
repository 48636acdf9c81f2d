// cudaFreeAsync. To other streams, freeing is like writing every byte.
#include "common/base/memory.h"
#include "common/emulator/device/host_waits.h"

typedef struct {
  MemoryRegion *region;
} FreeArguments;

static void enqueue(Driver *driver, QueuedCommand *queued) {
  (void)driver;
  const FreeArguments *arguments = queued->command.arguments;
  arguments->region->free_is_queued = true;
}

static CommandState run(Driver *driver, QueuedCommand *queued) {
  const FreeArguments *arguments = queued->command.arguments;
  const Allocation *allocation = arguments->region->allocation;
  if (allocation->freed) return COMMAND_DONE; // by a reset of its device
  DeviceWork *work = &queued->work;
  *work = (DeviceWork){.origin.name = "cudaFreeAsync"};
  *APPEND(work->footprint.touches, work->footprint.count) =
      (Touch){allocation->address, allocation->size, .kind = TOUCH_WRITE};
  queued->cost.kind = COST_FREE;
  regions_release(&driver->regions, arguments->region, queued->command.site);
  return COMMAND_DONE;
}

static const CommandKind FREE_ASYNC = {.enqueue = enqueue, .run = run, .runs_after_fault = true};

CudaStatus answer_free_async(const ApiCall *call) {
  if (!call->request->memory.address) return STATUS_SUCCESS;
  CudaStatus failure;
  FreeArguments arguments = {call_region_to_free(call, &failure)};
  if (!arguments.region) return failure;
  Stream *stream = call_stream(call);
  if (!stream) return STATUS_INVALID_HANDLE;
  return call_submit(call, stream, &FREE_ASYNC, &arguments, sizeof arguments);
}
