#include "common/emulator/device/timeline.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "common/emulator/device/call.h"

// Handles are indices plus these, so that junk and each other's numbers are not taken for them.
#define FIRST_STREAM UINT64_C(0x57000000)
#define FIRST_EVENT UINT64_C(0xE7000000)

enum { EVENT_FLAGS = 7 };

static void join(Moment *moment, const Moment *other) {
  for (int lane = 0; lane < LANE_COUNT; lane++)
    if (moment->ticks[lane] < other->ticks[lane]) moment->ticks[lane] = other->ticks[lane];
  if (moment->seconds < other->seconds) moment->seconds = other->seconds;
}

void timeline_start(Timeline *timeline) {
  for (int device = 0; device < MAX_DEVICES; device++) {
    CardTimeline *card = &timeline->cards[device];
    card->default_stream =
        (Handle){.options.device = device, .lane = device, .moment = &card->after_default};
  }
}

static void destroy(Handle *handle, uint32_t site) {
  free(handle->moment);
  handle->moment = NULL;
  handle->destroyed_site = site;
}

void timeline_reset_card(Timeline *timeline, int device) {
  for (size_t i = 0; i < timeline->stream_count; i++)
    if (timeline->streams[i].options.device == device) destroy(&timeline->streams[i], 0);
  for (size_t i = 0; i < timeline->event_count; i++)
    if (timeline->events[i].options.device == device) destroy(&timeline->events[i], 0);
}

void timeline_free(Timeline *timeline) {
  for (int device = 0; device < MAX_DEVICES; device++) timeline_reset_card(timeline, device);
  free(timeline->streams);
  free(timeline->events);
}

// The default stream waits for all of its card's blocking streams, and they all wait for it.
Moment timeline_next_moment(const Timeline *timeline, const Handle *stream) {
  const CardTimeline *card = &timeline->cards[stream->options.device];
  Moment moment = *stream->moment;
  join(&moment, &timeline->host);
  if (stream == &card->default_stream)
    join(&moment, &card->after_blocking);
  else if (!(stream->options.flags & STREAM_NON_BLOCKING))
    join(&moment, &card->after_default);
  return moment;
}

static void advance(Timeline *timeline, Handle *stream, const Moment *moment) {
  CardTimeline *card = &timeline->cards[stream->options.device];
  *stream->moment = *moment;
  join(&card->after_all, moment);
  if (!(stream->options.flags & STREAM_NON_BLOCKING)) join(&card->after_blocking, moment);
}

static void note_use(EngineUse *use, Engine engine, double start, double seconds) {
  if (use->last_end == 0 || use->first_start > start) use->first_start = start;
  if (use->last_end < start + seconds) use->last_end = start + seconds;
  if (engine == ENGINE_UPLOAD) use->upload_seconds += seconds;
}

Stamp timeline_add_work(Timeline *timeline, Handle *stream, Engine engine, double seconds) {
  Moment moment = timeline_next_moment(timeline, stream);
  double *engine_free = &timeline->cards[stream->options.device].engine_free_seconds[engine];
  if (moment.seconds < *engine_free) moment.seconds = *engine_free;
  note_use(&timeline->use, engine, moment.seconds, seconds);
  *engine_free = moment.seconds += seconds;
  moment.ticks[stream->lane] = ++timeline->last_tick;
  advance(timeline, stream, &moment);
  if (engine == ENGINE_DOWNLOAD) join(&timeline->after_downloads, &moment);
  return (Stamp){stream->lane, timeline->last_tick};
}

static void inform_host(Machine *machine, const Moment *moment) {
  join(&machine->timeline.host, moment);
  history_retire(&machine->history, &machine->timeline.host);
  guards_retire(&machine->guards, &machine->timeline.host);
}

CudaStatus timeline_wait(const ApiCall *call, const Moment *moment) {
  Machine *machine = call->machine;
  inform_host(machine, moment);
  call->reply->has_output = machine->output.length || machine->error_output.length;
  call->card->fault_seen = call->card->fault != STATUS_SUCCESS;
  return call->card->fault;
}

CudaStatus timeline_wait_for_all(const ApiCall *call) {
  Moment moment = {0};
  for (uint32_t device = 0; device < call->machine->setup.device_count; device++)
    join(&moment, &call->machine->timeline.cards[device].after_all);
  return timeline_wait(call, &moment);
}

void timeline_host_may_know(Machine *machine, const Handle *stream) {
  Moment moment = timeline_next_moment(&machine->timeline, stream);
  moment.seconds = 0; // the host was not held up
  inform_host(machine, &moment);
}

static Handle *find_handle(const ApiCall *call, Handle *handles, size_t count, uint64_t index,
                           const char *noun, const char *maker) {
  if (index < count && handles[index].moment) return &handles[index];
  if (index >= count) {
    call_misuse(call, STATUS_INVALID_HANDLE, "the %s was never created with %s", noun, maker);
    return NULL;
  }
  uint32_t site = handles[index].destroyed_site;
  Finding finding = call_failure(call, FINDING_API_ERROR, STATUS_INVALID_HANDLE,
                                 "the %s has been destroyed%s", noun, site ? "" : " by a reset");
  finding_add_note(&finding, place_on_host(site), "it was destroyed here");
  call_report(call, finding);
  return NULL;
}

Handle *timeline_find_stream(const ApiCall *call) {
  Timeline *timeline = &call->machine->timeline;
  if (call->request->stream == 0) return &timeline->cards[call->request->device].default_stream;
  return find_handle(call, timeline->streams, timeline->stream_count,
                     call->request->stream - FIRST_STREAM, "stream", "cudaStreamCreate");
}

static Handle *find_event(const ApiCall *call, uint64_t number) {
  Timeline *timeline = &call->machine->timeline;
  return find_handle(call, timeline->events, timeline->event_count, number - FIRST_EVENT, "event",
                     "cudaEventCreate");
}

static Handle new_handle(const ApiCall *call) {
  Handle handle = {.options = call->request->options, .moment = allocate(1, sizeof(Moment))};
  handle.options.device = call->request->device;
  return handle;
}

CudaStatus timeline_create_stream(const ApiCall *call) {
  Timeline *timeline = &call->machine->timeline;
  if (call->request->options.flags & ~STREAM_NON_BLOCKING)
    return call_misuse(call, STATUS_INVALID_VALUE, "these are not stream flags");
  if (timeline->stream_count == MAX_HANDLES) return STATUS_OUT_OF_MEMORY;
  Handle stream = new_handle(call);
  if (stream.options.priority > 0) stream.options.priority = 0;
  if (stream.options.priority < GREATEST_PRIORITY) stream.options.priority = GREATEST_PRIORITY;
  uint32_t default_lanes = call->machine->setup.device_count;
  stream.lane = default_lanes + (uint32_t)timeline->stream_count % (LANE_COUNT - default_lanes);
  call->reply->number = FIRST_STREAM + timeline->stream_count;
  *APPEND(timeline->streams, timeline->stream_count) = stream;
  return STATUS_SUCCESS;
}

CudaStatus timeline_describe_stream(const ApiCall *call) {
  const Handle *stream = timeline_find_stream(call);
  if (!stream) return STATUS_INVALID_HANDLE;
  call->reply->options = stream->options;
  return STATUS_SUCCESS;
}

CudaStatus timeline_destroy_stream(const ApiCall *call) {
  if (call->request->stream == 0)
    return call_misuse(call, STATUS_INVALID_HANDLE, "the default stream cannot be destroyed");
  Handle *stream = timeline_find_stream(call);
  if (!stream) return STATUS_INVALID_HANDLE;
  destroy(stream, call_site(call));
  return STATUS_SUCCESS;
}

// A blocking stream with nothing queued does not wait for the default stream.
CudaStatus timeline_wait_for_stream(const ApiCall *call) {
  const Handle *stream = timeline_find_stream(call);
  if (!stream) return STATUS_INVALID_HANDLE;
  Moment moment = call->request->stream ? *stream->moment
                                        : timeline_next_moment(&call->machine->timeline, stream);
  return timeline_wait(call, &moment);
}

static bool has_unfinished_download(const Timeline *timeline) {
  for (int lane = 0; lane < LANE_COUNT; lane++)
    if (timeline->after_downloads.ticks[lane] > timeline->host.ticks[lane]) return true;
  return false;
}

CudaStatus timeline_wait_for_device(const ApiCall *call) {
  call->machine->usage.last_wait_met_download = has_unfinished_download(&call->machine->timeline);
  return timeline_wait(call, &call->machine->timeline.cards[call->request->device].after_all);
}

// The callback may pass the news on to any host thread, by means that cannot be seen from here.
CudaStatus timeline_callback(const ApiCall *call) {
  Machine *machine = call->machine;
  const Handle *stream = timeline_find_stream(call);
  if (!stream) return STATUS_INVALID_HANDLE;
  timeline_host_may_know(machine, stream);
  call->reply->has_output = machine->output.length > 0;
  call->reply->number = call->card->fault;
  return STATUS_SUCCESS;
}

CudaStatus timeline_create_event(const ApiCall *call) {
  Timeline *timeline = &call->machine->timeline;
  if (call->request->options.flags & ~EVENT_FLAGS)
    return call_misuse(call, STATUS_INVALID_VALUE, "these are not event flags");
  if (timeline->event_count == MAX_HANDLES) return STATUS_OUT_OF_MEMORY;
  call->reply->number = FIRST_EVENT + timeline->event_count;
  *APPEND(timeline->events, timeline->event_count) = new_handle(call);
  return STATUS_SUCCESS;
}

CudaStatus timeline_destroy_event(const ApiCall *call) {
  Handle *event = find_event(call, call->request->events.first);
  if (!event) return STATUS_INVALID_HANDLE;
  destroy(event, call_site(call));
  return STATUS_SUCCESS;
}

CudaStatus timeline_record_event(const ApiCall *call) {
  Timeline *timeline = &call->machine->timeline;
  Handle *event = find_event(call, call->request->events.first);
  Handle *stream = event ? timeline_find_stream(call) : NULL;
  if (!stream) return STATUS_INVALID_HANDLE;
  if (event->options.device != stream->options.device)
    return call_misuse(call, STATUS_INVALID_HANDLE,
                       "the event belongs to device %d, but the stream to device %d",
                       event->options.device, stream->options.device);
  *event->moment = timeline_next_moment(timeline, stream);
  event->is_recorded = true;
  advance(timeline, stream, event->moment);
  return STATUS_SUCCESS;
}

CudaStatus timeline_wait_for_event(const ApiCall *call) {
  const Handle *event = find_event(call, call->request->events.first);
  return event ? timeline_wait(call, event->moment) : STATUS_INVALID_HANDLE;
}

CudaStatus timeline_stream_await(const ApiCall *call) {
  Timeline *timeline = &call->machine->timeline;
  const Handle *event = find_event(call, call->request->events.first);
  Handle *stream = event ? timeline_find_stream(call) : NULL;
  if (!stream) return STATUS_INVALID_HANDLE;
  Moment moment = timeline_next_moment(timeline, stream);
  join(&moment, event->moment);
  advance(timeline, stream, &moment);
  return STATUS_SUCCESS;
}

static CudaStatus check_timed_event(const ApiCall *call, const Handle *event, const char *which) {
  if (event->options.flags & EVENT_DISABLE_TIMING)
    return call_misuse(call, STATUS_INVALID_HANDLE,
                       "the %s event was created with cudaEventDisableTiming", which);
  if (!event->is_recorded)
    return call_misuse(call, STATUS_INVALID_HANDLE,
                       "the %s event was never recorded with cudaEventRecord", which);
  return STATUS_SUCCESS;
}

CudaStatus timeline_elapsed_time(const ApiCall *call) {
  const Handle *start = find_event(call, call->request->events.first);
  const Handle *end = start ? find_event(call, call->request->events.second) : NULL;
  if (!end || check_timed_event(call, start, "start") || check_timed_event(call, end, "end"))
    return STATUS_INVALID_HANDLE;
  if (start->options.device != end->options.device)
    return call_misuse(call, STATUS_INVALID_HANDLE, "the events belong to different devices");
  history_check_event_time(call, end->moment);
  inform_host(call->machine, end->moment); // a time is given only once the work is done
  call->reply->seconds = end->moment->seconds - start->moment->seconds;
  call->machine->usage.modelled_times++;
  return STATUS_SUCCESS;
}
