// Streams and events: which work is certain to have finished before which, and the modelled clock.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "common/emulator/abi/protocol.h"

struct ApiCall;
struct Machine;

// Streams take lanes in turn. Two that share a lane seem ordered, which can hide a race but never
// invent one.
enum { LANE_COUNT = 64, MAX_HANDLES = 1 << 22 };

// One piece of work: its stream's lane, and its number among all the work ever issued.
typedef struct {
  uint32_t lane;
  uint64_t tick;
} Stamp;

// A vector clock: for each lane, the last work that comes before this point.
typedef struct {
  uint64_t ticks[LANE_COUNT];
  double seconds; // by the model
} Moment;

static inline bool comes_before(Stamp work, const Moment *moment) {
  return work.tick <= moment->ticks[work.lane];
}

// A stream or an event.
typedef struct {
  HandleOptions options;
  uint32_t lane;
  uint32_t destroyed_site;
  bool is_recorded;
  Moment *moment; // after its last work, or of its last record; NULL once destroyed
} Handle;

// What can work at the same time on one card.
typedef enum { ENGINE_UPLOAD, ENGINE_DOWNLOAD, ENGINE_COMPUTE, ENGINE_COUNT } Engine;

typedef struct {
  Handle default_stream;
  Moment after_default, after_blocking, after_all; // the work of those streams so far
  double engine_free_seconds[ENGINE_COUNT];
} CardTimeline;

// The work since the last report, by the modelled clock. Cards are counted together.
typedef struct {
  double first_start, last_end;
  double upload_seconds;
} EngineUse;

typedef struct {
  CardTimeline cards[MAX_DEVICES];
  Moment host; // all host threads share one, so no race between them is ever suspected
  Moment after_downloads;
  uint64_t last_tick;
  EngineUse use;
  Handle *streams, *events;
  size_t stream_count, event_count;
} Timeline;

void timeline_start(Timeline *timeline);
void timeline_free(Timeline *timeline);
void timeline_reset_card(Timeline *timeline, int device);

// The request's stream. Reports a bad one and returns NULL.
Handle *timeline_find_stream(const struct ApiCall *call);

// The point at which the next work in `stream` may begin.
Moment timeline_next_moment(const Timeline *timeline, const Handle *stream);

// Adds work that keeps an engine busy for `seconds`.
Stamp timeline_add_work(Timeline *timeline, Handle *stream, Engine engine, double seconds);

// The host has waited for `moment`. Returns the fault of a kernel, if there has been one.
CudaStatus timeline_wait(const struct ApiCall *call, const Moment *moment);

// Waits for every card. Where a real runtime waits for fewer, a race goes unseen.
CudaStatus timeline_wait_for_all(const struct ApiCall *call);

// The host may have learned that the stream's work is done, though not through the runtime.
void timeline_host_may_know(struct Machine *machine, const Handle *stream);

CudaStatus timeline_create_stream(const struct ApiCall *call);
CudaStatus timeline_describe_stream(const struct ApiCall *call);
CudaStatus timeline_destroy_stream(const struct ApiCall *call);
CudaStatus timeline_wait_for_stream(const struct ApiCall *call);
CudaStatus timeline_wait_for_device(const struct ApiCall *call);
CudaStatus timeline_callback(const struct ApiCall *call);
CudaStatus timeline_create_event(const struct ApiCall *call);
CudaStatus timeline_destroy_event(const struct ApiCall *call);
CudaStatus timeline_record_event(const struct ApiCall *call);
CudaStatus timeline_wait_for_event(const struct ApiCall *call);
CudaStatus timeline_stream_await(const struct ApiCall *call);
CudaStatus timeline_elapsed_time(const struct ApiCall *call);
