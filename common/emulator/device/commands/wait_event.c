// cudaStreamWaitEvent: the stream goes on only after the event's latest record so far.
#include "common/emulator/device/host_waits.h"
#include "common/emulator/device/queue.h"

static void enqueue(Driver *driver, QueuedCommand *queued) {
  const uint64_t *number = queued->command.arguments;
  const Event *event = driver->streams.events[*number - FIRST_EVENT].object;
  if (event && event->pending_record)
    queue_make_wait(queued, event->pending_record);
  else if (event)
    stream_clock_join(&queued->clock, &event->clock);
}

static const CommandKind WAIT_EVENT = {.enqueue = enqueue};

CudaStatus answer_wait_event(const ApiCall *call) {
  const uint64_t *number = &call->request->events.first;
  Stream *stream = call_event(call, *number) ? call_stream(call) : NULL;
  if (!stream) return STATUS_INVALID_HANDLE;
  return call_submit(call, stream, &WAIT_EVENT, number, sizeof *number);
}
