// Answers the requests that make, describe and wait for streams.
#include "common/base/memory.h"
#include "common/emulator/device/host_waits.h"

CudaStatus answer_create_stream(const ApiCall *call) {
  Streams *streams = &call->driver->streams;
  HandleOptions options = call->request->options;
  if (options.flags & ~STREAM_NON_BLOCKING)
    return call_misuse(call, STATUS_INVALID_VALUE, "these are not stream flags");
  if (streams->stream_count == MAX_HANDLES) return STATUS_OUT_OF_MEMORY;
  options.device = call->request->device;
  if (options.priority > 0) options.priority = 0;
  if (options.priority < GREATEST_PRIORITY) options.priority = GREATEST_PRIORITY;
  Stream *stream = allocate(1, sizeof *stream);
  stream->options = options;
  uint32_t defaults = call->driver->setup.device_count;
  stream->channel = defaults + (uint32_t)streams->stream_count % (CHANNEL_COUNT - defaults);
  call->reply->number = FIRST_STREAM + streams->stream_count;
  APPEND(streams->streams, streams->stream_count)->object = stream;
  return STATUS_SUCCESS;
}

CudaStatus answer_describe_stream(const ApiCall *call) {
  const Stream *stream = call_stream(call);
  if (!stream) return STATUS_INVALID_HANDLE;
  call->reply->options = stream->options;
  return STATUS_SUCCESS;
}

CudaStatus answer_destroy_stream(const ApiCall *call) {
  uint64_t number = call->request->stream;
  if (number == 0)
    return call_misuse(call, STATUS_INVALID_HANDLE, "the default stream cannot be destroyed");
  if (!call_stream(call)) return STATUS_INVALID_HANDLE;
  stream_destroy(&call->driver->streams.streams[number - FIRST_STREAM], call_site(call));
  return STATUS_SUCCESS;
}

CudaStatus answer_sync_stream(const ApiCall *call) {
  const Stream *stream = call_stream(call);
  return stream ? wait_for_stream(call, stream) : STATUS_INVALID_HANDLE;
}

CudaStatus answer_query_stream(const ApiCall *call) {
  Stream *stream = call_stream(call);
  return stream ? query_stream(call, stream) : STATUS_INVALID_HANDLE;
}
