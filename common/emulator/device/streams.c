#include "common/emulator/device/streams.h"

#include <stdlib.h>

void streams_start(Streams *streams) {
  for (int device = 0; device < MAX_DEVICES; device++)
    streams->devices[device].default_stream =
        (Stream){.options.device = device, .channel = device, .is_default = true};
}

void stream_destroy(Handle *handle, uint32_t site) {
  Stream *stream = handle->object;
  stream->is_destroyed = true;
  if (!stream->first) free(stream);
  *handle = (Handle){.destroyed_site = site};
}

void event_destroy(Handle *handle, uint32_t site) {
  free(handle->object);
  *handle = (Handle){.destroyed_site = site};
}

void streams_reset_device(Streams *streams, int device) {
  for (size_t i = 0; i < streams->stream_count; i++) {
    const Stream *stream = streams->streams[i].object;
    if (stream && stream->options.device == device) stream_destroy(&streams->streams[i], 0);
  }
  for (size_t i = 0; i < streams->event_count; i++) {
    const Event *event = streams->events[i].object;
    if (event && event->options.device == device) event_destroy(&streams->events[i], 0);
  }
}

void streams_free(Streams *streams) {
  for (int device = 0; device < MAX_DEVICES; device++) streams_reset_device(streams, device);
  free(streams->streams);
  free(streams->events);
}

static bool is_blocking(const Stream *stream) {
  return !(stream->options.flags & STREAM_NON_BLOCKING);
}

// The default stream waits for all of its device's blocking streams, and they all wait for it.
bool streams_are_ordered(const Stream *a, const Stream *b) {
  return a == b || (a->options.device == b->options.device && (a->is_default || b->is_default) &&
                    is_blocking(a) && is_blocking(b));
}

void streams_join_predecessors(const Streams *streams, const Stream *stream, StreamClock *clock) {
  const DeviceStreams *device = &streams->devices[stream->options.device];
  if (stream->is_default) {
    stream_clock_join(clock, &device->after_blocking);
    return;
  }
  stream_clock_join(clock, &stream->clock);
  if (is_blocking(stream)) stream_clock_join(clock, &device->default_stream.clock);
}

StreamClock streams_after_all(const Streams *streams, uint32_t device_count) {
  StreamClock clock = {0};
  for (uint32_t device = 0; device < device_count; device++)
    stream_clock_join(&clock, &streams->devices[device].after_all);
  return clock;
}

static void note_use(EngineUse *use, Engine engine, double start, double seconds) {
  if (use->last_end == 0 || use->first_start > start) use->first_start = start;
  if (use->last_end < start + seconds) use->last_end = start + seconds;
  if (engine == ENGINE_UPLOAD) use->upload_seconds += seconds;
}

WorkId streams_add_work(Streams *streams, const Stream *stream, StreamClock *clock, Engine engine,
                        double seconds) {
  double *engine_free = &streams->devices[stream->options.device].engine_free_seconds[engine];
  if (clock->seconds < *engine_free) clock->seconds = *engine_free;
  note_use(&streams->use, engine, clock->seconds, seconds);
  *engine_free = clock->seconds += seconds;
  clock->ticks[stream->channel] = ++streams->last_tick;
  if (engine == ENGINE_DOWNLOAD) stream_clock_join(&streams->after_downloads, clock);
  return (WorkId){stream->channel, streams->last_tick};
}

void streams_advance(Streams *streams, Stream *stream, const StreamClock *clock) {
  DeviceStreams *device = &streams->devices[stream->options.device];
  stream->clock = *clock;
  stream_clock_join(&device->after_all, clock);
  if (is_blocking(stream)) stream_clock_join(&device->after_blocking, clock);
}
