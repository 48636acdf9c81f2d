// Which work is certain to have finished before which, on any card, and when by the modelled clock.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Streams take channels in turn, as they do on a card. Two that share a channel seem ordered, which
// can hide a race but never invent one.
enum { CHANNEL_COUNT = 64 };

// A finished copy, memset or kernel: its stream's channel, and its number among all such work.
typedef struct {
  uint32_t channel;
  uint64_t tick;
} WorkId;

// A vector clock: for each channel, the last work that comes before this point.
typedef struct {
  uint64_t ticks[CHANNEL_COUNT];
  double seconds; // by the model
} StreamClock;

static inline bool comes_before(WorkId work, const StreamClock *clock) {
  return work.tick <= clock->ticks[work.channel];
}

static inline void stream_clock_join_ticks(StreamClock *clock, const StreamClock *other) {
  for (int channel = 0; channel < CHANNEL_COUNT; channel++)
    if (clock->ticks[channel] < other->ticks[channel])
      clock->ticks[channel] = other->ticks[channel];
}

static inline void stream_clock_join(StreamClock *clock, const StreamClock *other) {
  stream_clock_join_ticks(clock, other);
  if (clock->seconds < other->seconds) clock->seconds = other->seconds;
}

// The last work that comes before `clock` but not before `known`. Its tick is 0 if there is none.
static inline WorkId last_unknown_work(const StreamClock *clock, const StreamClock *known) {
  WorkId last = {0};
  for (uint32_t channel = 0; channel < CHANNEL_COUNT; channel++)
    if (clock->ticks[channel] > known->ticks[channel] && clock->ticks[channel] > last.tick)
      last = (WorkId){channel, clock->ticks[channel]};
  return last;
}
