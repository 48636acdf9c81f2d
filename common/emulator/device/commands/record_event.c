// cudaEventRecord: the event comes to stand for all that this command comes after.
#include "common/emulator/device/host_waits.h"

// NULL if it has been destroyed.
static Event *event_of(const Driver *driver, const QueuedCommand *queued) {
  const uint64_t *number = queued->command.arguments;
  return driver->streams.events[*number - FIRST_EVENT].object;
}

static void enqueue(Driver *driver, QueuedCommand *queued) {
  Event *event = event_of(driver, queued);
  if (!event) return;
  event->is_recorded = true;
  event->pending_record = queued;
}

// A record that a later one has replaced still serves the streams that wait for it.
static CommandState run(Driver *driver, QueuedCommand *queued) {
  Event *event = event_of(driver, queued);
  if (event && event->pending_record == queued) {
    event->pending_record = NULL;
    event->clock = queued->clock;
  }
  return COMMAND_DONE;
}

static const CommandKind RECORD_EVENT = {.enqueue = enqueue, .run = run, .runs_after_fault = true};

CudaStatus answer_record_event(const ApiCall *call) {
  const uint64_t *number = &call->request->events.first;
  const Event *event = call_event(call, *number);
  Stream *stream = event ? call_stream(call) : NULL;
  if (!stream) return STATUS_INVALID_HANDLE;
  if (event->options.device != stream->options.device)
    return call_misuse(call, STATUS_INVALID_HANDLE,
                       "the event belongs to device %d, but the stream to device %d",
                       event->options.device, stream->options.device);
  return call_submit(call, stream, &RECORD_EVENT, number, sizeof *number);
}
