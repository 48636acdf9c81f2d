// Answers the requests that make and wait for events.
#include "common/base/memory.h"
#include "common/emulator/device/host_waits.h"

enum { EVENT_FLAGS = 7 };

CudaStatus answer_create_event(const ApiCall *call) {
  Streams *streams = &call->driver->streams;
  if (call->request->options.flags & ~EVENT_FLAGS)
    return call_misuse(call, STATUS_INVALID_VALUE, "these are not event flags");
  if ((call->request->options.flags & (EVENT_INTERPROCESS | EVENT_DISABLE_TIMING)) ==
      EVENT_INTERPROCESS)
    return call_misuse(call, STATUS_INVALID_VALUE,
                       "cudaEventInterprocess needs cudaEventDisableTiming");
  if (streams->event_count == MAX_HANDLES) return STATUS_OUT_OF_MEMORY;
  Event *event = allocate(1, sizeof *event);
  event->options = (HandleOptions){call->request->options.flags, .device = call->request->device};
  call->reply->number = FIRST_EVENT + streams->event_count;
  APPEND(streams->events, streams->event_count)->object = event;
  return STATUS_SUCCESS;
}

CudaStatus answer_destroy_event(const ApiCall *call) {
  uint64_t number = call->request->events.first;
  if (!call_event(call, number)) return STATUS_INVALID_HANDLE;
  event_destroy(&call->driver->streams.events[number - FIRST_EVENT], call_site(call));
  return STATUS_SUCCESS;
}

CudaStatus answer_sync_event(const ApiCall *call) {
  const Event *event = call_event(call, call->request->events.first);
  return event ? wait_for_event(call, event) : STATUS_INVALID_HANDLE;
}

CudaStatus answer_query_event(const ApiCall *call) {
  Event *event = call_event(call, call->request->events.first);
  return event ? query_event(call, event) : STATUS_INVALID_HANDLE;
}
