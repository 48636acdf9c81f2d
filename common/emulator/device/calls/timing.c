// Answers the request for the time between two events, and warns of times that are taken too early.
#include "common/emulator/device/host_waits.h"
#include "common/emulator/device/queue.h"

static void warn_of_timing(const ApiCall *call, const StreamClock *end, const char *deed,
                           const char *remedy) {
  const WorkOrigin *work = hazards_last_timed(&call->driver->hazards, end);
  if (!work) return;
  Finding finding = finding_make(FINDING_TIMING, place_on_host(call_site(call)),
                                 "%s while %s may still be running", deed, work->name);
  finding_add_note(&finding, place_on_host(work->site), "%s is started here", work->name);
  finding_set_remedy(&finding, "%s", remedy);
  driver_add_finding(call->driver, finding);
}

static void warn_of_clock(const ApiCall *call, const char *message, const char *remedy) {
  Finding finding = finding_make(FINDING_TIMING, place_on_host(call_site(call)), "%s", message);
  finding_set_remedy(&finding, "%s", remedy);
  driver_add_finding(call->driver, finding);
}

CudaStatus answer_clock_read(const ApiCall *call) {
  if (call->request->suspicion == CLOCK_INCLUDES_START_UP)
    warn_of_clock(call, "the time since the clock was last read includes the first CUDA call",
                  "That call starts the device, which takes far longer than most kernels. To time "
                  "a kernel, allocate and launch once before starting the clock.");
  else if (call->request->suspicion == CLOCK_ADDS_THREADS)
    warn_of_clock(call, "clock() adds up the processor time of all threads, and several have run",
                  "Parallel code never seems faster by that measure. Use omp_get_wtime(), which "
                  "gives the time that has passed.");
  else
    warn_of_timing(
        call, NULL, "the clock is read",
        "The host goes on as soon as work is queued, so on a real GPU this times only the "
        "queueing. Call cudaDeviceSynchronize before reading the clock.");
  return STATUS_SUCCESS;
}

static CudaStatus check_timed_event(const ApiCall *call, const Event *event, const char *which) {
  if (event->options.flags & EVENT_DISABLE_TIMING)
    return call_misuse(call, STATUS_INVALID_HANDLE,
                       "the %s event was created with cudaEventDisableTiming", which);
  if (!event->is_recorded)
    return call_misuse(call, STATUS_INVALID_HANDLE,
                       "the %s event was never recorded with cudaEventRecord", which);
  return STATUS_SUCCESS;
}

CudaStatus answer_elapsed_time(const ApiCall *call) {
  const Event *start = call_event(call, call->request->events.first);
  const Event *end = start ? call_event(call, call->request->events.second) : NULL;
  if (!end || check_timed_event(call, start, "start") || check_timed_event(call, end, "end"))
    return STATUS_INVALID_HANDLE;
  if (start->options.device != end->options.device)
    return call_misuse(call, STATUS_INVALID_HANDLE, "the events belong to different devices");
  queue_advance(call->driver);
  if (start->pending_record || end->pending_record) return not_ready(call);
  call->driver->usage.early_times +=
      hazards_last_timed(&call->driver->hazards, &end->clock) != NULL;
  warn_of_timing(call, &end->clock, "the elapsed time is asked for",
                 "On a real GPU this call then fails with cudaErrorNotReady and gives no time. "
                 "Call cudaEventSynchronize on the end event first.");
  inform_host(call->driver, &end->clock); // a time is given only once the work is done
  call->reply->seconds = end->clock.seconds - start->clock.seconds;
  call->driver->usage.modelled_times++;
  return STATUS_SUCCESS;
}
