// A host callback. When its turn has come, the shim takes it, runs it, and says that it returned.
#include "common/base/clock.h"
#include "common/emulator/device/host_waits.h"
#include "common/emulator/device/queue.h"

// The callback may pass the news on to any host thread, by means that cannot be seen from here.
static CommandState run(Driver *driver, QueuedCommand *queued) {
  if (queued->state == COMMAND_QUEUED) signal_host(driver, &queued->clock);
  return COMMAND_ON_HOST;
}

static const CommandKind CALLBACK = {.run = run, .runs_after_fault = true};

CudaStatus answer_add_callback(const ApiCall *call) {
  const HostCallback *callback = &call->request->callback;
  if (!callback->function) return call_misuse(call, STATUS_INVALID_VALUE, "the function is NULL");
  Stream *stream = call_stream(call);
  if (!stream) return STATUS_INVALID_HANDLE;
  return call_submit(call, stream, &CALLBACK, callback, sizeof *callback);
}

CudaStatus answer_next_callback(const ApiCall *call) {
  Driver *driver = call->driver;
  CommandQueue *queue = &driver->queue;
  if (queue->running_callback) queue_stop(driver, queue->running_callback, false);
  queue_advance(driver);
  const QueuedCommand *next = queue->running_callback = queue_oldest(queue, COMMAND_ON_HOST);
  if (!next) return STATUS_SUCCESS;
  queue->callback_taken_at = seconds_now();
  call->reply->callback = *(const HostCallback *)next->command.arguments;
  call->reply->callback.status = context_of(driver, next->stream)->fault;
  call->reply->has_output = kernel_output_is_waiting(&driver->output);
  return STATUS_SUCCESS;
}
