// One call of a function in the runner, as common/harness/protocol.h lays it out.
#include <omp.h>

#include "common/base/clock.h"
#include "grader/judge/trial/arena.h"
#include "grader/judge/trial/ending.h"
#include "grader/judge/trial/kernel_work.h"
#include "grader/judge/trial/observation.h"

static bool await_reply(Trial *trial, ReplyKind wanted, Reply *reply) {
  enum { HARNESS_SECONDS = 60 }; // starting CUDA and copying gigabytes can be slow
  double seconds = wanted == REPLY_RETURNED ? trial->subject.lab->call_seconds : HARNESS_SECONDS;
  bool replied = runner_await(&trial->runner, seconds, reply);
  if (replied && reply->kind == wanted) return true;
  explain_ending(trial, replied ? reply : NULL);
  return false;
}

static bool exchange(Trial *trial, const Request *request) {
  Runner *runner = &trial->runner;
  Case *current = &trial->current;
  Reply reply;
  // Our own idle OpenMP threads would spin for a while, on cores that the student is timed on.
  if (request->is_timed) omp_pause_resource_all(omp_pause_soft);
  double woken = seconds_now();
  runner_send(runner, request);
  // Observing now keeps the harness's own copies out of what the call is seen to do.
  if (!await_reply(trial, REPLY_READY, &reply) || !observe_device(trial)) return false;

  double start = seconds_now();
  runner_let_go(runner);
  if (!await_reply(trial, REPLY_RETURNED, &reply)) return false;
  current->watched_seconds = seconds_now() - start;
  current->reply = reply;

  if (!observe_device(trial)) return false;
  if (request->is_checked) runner_let_go(runner);
  if (!await_reply(trial, REPLY_FINISHED, &reply)) return false;
  if (!trial->pass.launcher) child_pause(&runner->child);
  if (!trial->subject.session->paths->sandbox) return true;

  // With no copies to make, all the time that the program was awake counts, whatever
  // it says about when its work began and ended.
  if (!trial->pass.backend->copies_buffers) current->watched_seconds = seconds_now() - woken;
  if (child_enforce_limits(&runner->child)) return true;
  explain_ending(trial, NULL);
  return false;
}

static void add_arguments(Trial *trial, const Argument *arguments, size_t count, Request *request) {
  if (count > MAX_ARGUMENTS)
    trial_fail(trial, VERDICT_FAULT, "check.c passes more than %d arguments.", MAX_ARGUMENTS);
  for (size_t i = 0; i < count && i < MAX_ARGUMENTS; i++) {
    const Buffer *buffer = arguments[i].buffer;
    request->arguments[request->argument_count++] =
        (RequestArgument){.integer = arguments[i].integer,
                          .real = arguments[i].real,
                          .buffer = buffer ? (int)(buffer - trial->current.buffers) : -1};
  }
}

bool case_call(Trial *trial, Callee callee, const char *entry, const Argument *arguments,
               size_t count) {
  Request request = {.threads = trial->threads,
                     .is_timed = trial->stopwatch.is_on,
                     .is_checked = trial->pass.is_checked};
  snprintf(request.entry, sizeof request.entry, "%s", entry);
  if (callee == STUDENT) snprintf(trial->last_entry, sizeof trial->last_entry, "%s", entry);
  add_arguments(trial, arguments, count, &request);
  if (trial_has_failed(trial) || !trial_open_runner(trial, callee) ||
      !arena_load(trial, &request) || !exchange(trial, &request))
    return false;
  arena_inspect(trial, &request);
  if (callee == STUDENT) {
    require_kernel_work(trial);
    trial->outcome->was_tampered_with |= tamper_with_outputs(
        trial->pass.tamper, trial->current.buffers, trial->current.buffer_count);
  }
  return !trial_has_failed(trial);
}
