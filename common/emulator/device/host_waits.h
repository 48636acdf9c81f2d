// How a call hands a command to the queue, and how it waits for commands or asks about them.
// Wherever a call must wait, these return STATUS_TRY_AGAIN.
#pragma once

#include "common/emulator/device/api_call.h"

enum { ALL_DEVICES = -1 };

// Queues a command made of the arguments, and runs what can run.
CudaStatus call_submit(const ApiCall *call, Stream *stream, const CommandKind *kind,
                       const void *arguments, size_t argument_bytes);

// Succeeds once a command given to the stream would run at once.
CudaStatus wait_for_turn(const ApiCall *call, const Stream *stream);

// When done, these return the fault of a kernel, if there has been one.
CudaStatus wait_for_stream(const ApiCall *call, const Stream *stream);
CudaStatus wait_for_event(const ApiCall *call, const Event *event);
CudaStatus wait_for_device(const ApiCall *call, int device);

// Likewise, but they say STATUS_NOT_READY in place of waiting.
CudaStatus query_stream(const ApiCall *call, Stream *stream);
CudaStatus query_event(const ApiCall *call, Event *event);

// For a call that finds commands unfinished and does not wait for them.
CudaStatus not_ready(const ApiCall *call);
