// The command queue: runs each stream's commands in order, as far as they can go.
//
// Of the commands that could run, the oldest goes first. So unless a callback or a waiting kernel
// holds a stream back, work is done in the order of the calls, each piece before its call returns,
// and every run of a program is alike. What a card could have done at the same time is known from
// the StreamClocks, not from what happened here.
#pragma once

#include "common/emulator/device/state.h"

// Beyond this, a call that would queue a command waits for room.
enum { MAX_QUEUED_BYTES = 256 << 20 };

// Copies the command and its arguments to the end of the stream.
void queue_add(Driver *driver, Stream *stream, const StreamCommand *command);

// For a kind's `enqueue`: `waiter` starts only after `awaited`, which is still queued.
void queue_make_wait(QueuedCommand *waiter, QueuedCommand *awaited);

void queue_begin_round(CommandQueue *queue);

// Runs every command whose turn has come, and that has not been run in this round.
void queue_advance(Driver *driver);

// The oldest command that has started and is in this state, or NULL.
QueuedCommand *queue_oldest(const CommandQueue *queue, CommandState state);

// Whether a command added to the stream now would have to wait.
bool queue_holds_back(const CommandQueue *queue, const Stream *stream);

// After queue_advance: commands remain, and only a write by the host could let one go on.
bool queue_is_stuck(const CommandQueue *queue);

// Ends a command that has started.
void queue_stop(Driver *driver, QueuedCommand *queued, bool as_hang);

// Finishes all commands with no help from the host: callbacks are left out, and a kernel that still
// waits is a hang.
void queue_drain(Driver *driver);

void queue_free(Driver *driver);

// The host has waited for `clock`, so nothing before that can race with it or with new work.
void inform_host(Driver *driver, const StreamClock *clock);

// Likewise, but it may have learned that outside the runtime, and was not held up.
void signal_host(Driver *driver, const StreamClock *clock);
