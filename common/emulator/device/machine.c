#include "common/emulator/device/machine.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "common/emulator/device/call.h"
#include "common/emulator/device/copy_calls.h"
#include "common/emulator/device/launch_calls.h"
#include "common/emulator/device/memory_calls.h"
#include "common/emulator/observers/list.h"

enum { MAX_EXPLANATION_BYTES = 256 };

Machine *machine_create(const DeviceSetup *setup, uint8_t *shared_file) {
  Machine *machine = allocate(1, sizeof *machine);
  machine->setup = *setup;
  machine->window = shared_file;
  for (int device = 0; device < MAX_DEVICES; device++)
    machine->cards[device].profile = &machine->setup.profiles[device];
  regions_start(&machine->regions);
  timeline_start(&machine->timeline);
  ObserverSetup observing = {machine->regions.space, &machine->findings, &machine->counters,
                             setup->skip_checks};
  machine->observers = observers_create(&observing, OBSERVER_LIST);
  return machine;
}

void machine_destroy(Machine *machine) {
  observers_destroy(machine->observers);
  history_free(&machine->history);
  guards_free(&machine->guards);
  timeline_free(&machine->timeline);
  modules_free(&machine->modules);
  regions_free(&machine->regions);
  host_sites_free(&machine->sites);
  text_free(&machine->output);
  text_free(&machine->error_output);
  findings_free(&machine->findings);
  findings_free(&machine->unsupported);
  counters_free(&machine->counters);
  free(machine);
}

static CudaStatus count_devices(const ApiCall *call) {
  call->machine->runtime_version = call->request->runtime_version;
  call->reply->number = call->machine->setup.device_count;
  return STATUS_SUCCESS;
}

static CudaStatus describe_device(const ApiCall *call) {
  const Profile *profile = call->card->profile;
  DeviceDescription *description = (DeviceDescription *)call->machine->window;
  memcpy(description->name, profile->name, sizeof description->name);
  memcpy(description->attributes, profile->attributes, sizeof description->attributes);
  description->memory_bytes = profile->memory_bytes;
  description->attributes[ATTRIBUTE_PciBusId] = 1 + call->request->device;
  return STATUS_SUCCESS;
}

static CudaStatus reset_device(const ApiCall *call) {
  timeline_wait_for_device(call);
  memory_reset_card(call);
  modules_reset_card(call);
  timeline_reset_card(&call->machine->timeline, call->request->device);
  if (call->card->fault)
    call->card->fault = STATUS_DEVICE_UNAVAILABLE; // only a new process can use it
  return STATUS_SUCCESS;
}

static CudaStatus take_misuse(const ApiCall *call) {
  char *explanation = call_window_string(call, MAX_EXPLANATION_BYTES);
  CudaStatus status = call_misuse(call, call->request->status, "%s", explanation);
  free(explanation);
  return status;
}

static CudaStatus take_unsupported(const ApiCall *call) {
  char *feature = call_window_string(call, MAX_EXPLANATION_BYTES);
  CudaStatus status = call_unsupported(call, place_on_host(call_site(call)), feature);
  free(feature);
  return status;
}

typedef enum {
  NEEDS_WORKING_CARD, // fails once a kernel's fault has been seen
  NEEDS_CARD,
  NEEDS_NOTHING,
} Need;

static const struct {
  CudaStatus (*answer)(const ApiCall *call);
  Need need;
} OPERATIONS[OP_COUNT] = {
    [OP_COUNT_DEVICES] = {count_devices, NEEDS_NOTHING},
    [OP_DESCRIBE_DEVICE] = {describe_device, NEEDS_CARD},
    [OP_RESET_DEVICE] = {reset_device, NEEDS_CARD},
    [OP_GET_FREE_MEMORY] = {memory_get_free_bytes},
    [OP_ALLOCATE] = {memory_allocate},
    [OP_FREE] = {memory_free},
    [OP_DESCRIBE_POINTER] = {memory_describe_pointer},
    [OP_COPY] = {copy_begin},
    [OP_TRANSFER] = {copy_transfer, NEEDS_CARD},
    [OP_SET] = {copy_set},
    [OP_CREATE_STREAM] = {timeline_create_stream},
    [OP_DESCRIBE_STREAM] = {timeline_describe_stream},
    [OP_DESTROY_STREAM] = {timeline_destroy_stream},
    [OP_WAIT_FOR_STREAM] = {timeline_wait_for_stream},
    [OP_WAIT_FOR_DEVICE] = {timeline_wait_for_device},
    [OP_ORDER_CALLBACK] = {timeline_callback},
    [OP_CREATE_EVENT] = {timeline_create_event},
    [OP_DESTROY_EVENT] = {timeline_destroy_event},
    [OP_RECORD_EVENT] = {timeline_record_event},
    [OP_WAIT_FOR_EVENT] = {timeline_wait_for_event},
    [OP_STREAM_AWAIT] = {timeline_stream_await},
    [OP_ELAPSED_TIME] = {timeline_elapsed_time},
    [OP_ADD_MODULE_BYTES] = {modules_add_bytes},
    [OP_CREATE_MODULE] = {modules_create},
    [OP_FIND_VARIABLE] = {modules_find_variable},
    [OP_FIND_KERNEL] = {modules_find_kernel},
    [OP_DESCRIBE_KERNEL] = {modules_describe_kernel},
    [OP_ALLOW_SHARED] = {modules_allow_shared},
    [OP_GET_OCCUPANCY] = {launch_get_occupancy},
    [OP_LAUNCH] = {launch_kernel},
    [OP_READ_OUTPUT] = {launch_send_output, NEEDS_NOTHING},
    [OP_READ_PAGES] = {guards_send_changes, NEEDS_NOTHING},
    [OP_HOST_FAULT] = {guards_explain_fault, NEEDS_NOTHING},
    [OP_CLOCK_READ] = {history_check_host_clock, NEEDS_NOTHING},
    [OP_MISUSE] = {take_misuse},
    [OP_UNSUPPORTED] = {take_unsupported, NEEDS_NOTHING},
    [OP_NAME_ALLOCATION] = {memory_name_allocation, NEEDS_NOTHING},
    [OP_MARK_UNWRITTEN] = {memory_mark_unwritten, NEEDS_NOTHING},
};

static CudaStatus dispatch(Machine *machine, const DeviceRequest *request, DeviceReply *reply) {
  if (request->operation >= OP_COUNT || (uint32_t)request->device >= MAX_DEVICES)
    return STATUS_INVALID_VALUE;
  Need need = OPERATIONS[request->operation].need;
  if (need != NEEDS_NOTHING && (uint32_t)request->device >= machine->setup.device_count)
    return machine->setup.device_count ? STATUS_INVALID_DEVICE : STATUS_NO_DEVICE;
  ApiCall call = {machine, &machine->cards[request->device], request, reply};
  bool is_refused = need == NEEDS_WORKING_CARD && call.card->fault_seen;
  return is_refused ? call.card->fault : OPERATIONS[request->operation].answer(&call);
}

DeviceReply machine_answer(Machine *machine, DeviceRequest request) {
  clean_string(request.call, sizeof request.call);
  // Otherwise a program could copy into a region later, unknown to the checks.
  if (request.operation != OP_TRANSFER && request.operation != OP_READ_PAGES &&
      request.operation != OP_READ_OUTPUT && request.operation != OP_HOST_FAULT)
    machine->transfer.direction = TRANSFER_NONE;
  DeviceReply reply;
  memset(&reply, 0, sizeof reply); // padding and all, as it leaves this process
  reply.status = dispatch(machine, &request, &reply);
  reply.has_page_changes = machine->guards.change_count > 0;
  reply.is_busy = machine->history.worth_timing_count > 0;
  return reply;
}
