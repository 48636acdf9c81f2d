#include "grader/judge/trial/session.h"

#include <errno.h>
#include <string.h>

#include "grader/backend/runner/runner.h"
#include "grader/os/sandbox/sandbox.h"
#include "grader/os/usage.h"

void add_kit_source(Build *build, const Session *session, const char *path_in_kit) {
  list_add_format(&build->kit_sources, "%s/%s", session->paths->kit, path_in_kit);
}

Build harness_build(const Session *session, Target target) {
  Build build = {.target = target};
  if (target == TARGET_GPU) build.capability = session->gpu.capability;
  if (target == TARGET_EMULATOR) build.capability = EMULATED_CAPABILITY;
  add_kit_source(&build, session, "common/harness/harness.c");
  add_kit_source(&build, session,
                 target == TARGET_CPU ? "common/harness/device_none.c"
                                      : "common/harness/device_cuda.c");
  if (target == TARGET_GPU) add_kit_source(&build, session, "common/harness/cold_cache.cu");
  return build;
}

const char *probe_program(Session *session, Target target, Text *error) {
  Build *probe = &session->probes[target];
  if (probe->kit_sources.count == 0) {
    *probe = harness_build(session, target);
    if (target != TARGET_CPU) add_kit_source(probe, session, "common/probe/queries.c");
    if (target != TARGET_EMULATOR) add_kit_source(probe, session, "common/probe/ceilings_entry.c");
    if (target == TARGET_GPU) add_kit_source(probe, session, "common/probe/gpu_ceilings.cu");
    if (target == TARGET_CPU) add_kit_source(probe, session, "common/probe/cpu_ceilings.c");
    build_all(session->paths, &session->toolchain, &probe, 1);
  }
  if (!probe->program) text_append(error, "cannot build the probe: %s", text_string(&probe->log));
  return probe->program;
}

static bool ask_for_ceilings(Runner *runner, size_t host_bytes, Ceilings *ceilings, Text *error) {
  enum { MAX_SECONDS = 60 };
  if (!runner_reserve(runner, sizeof *ceilings + 2 * GUARD_BYTES)) {
    text_append(error, "no memory for the probe: %s", strerror(errno));
    return false;
  }
  Request request = {
      .entry = "measure_ceilings",
      .arena_bytes = runner->arena_bytes,
      .buffer_count = 1,
      .buffers = {{.offset = GUARD_BYTES, .bytes = sizeof *ceilings, .location = ON_HOST}},
      .argument_count = 2,
      .arguments = {{.buffer = 0}, {.integer = (int64_t)host_bytes, .buffer = -1}}};
  runner_send(runner, &request);
  Reply reply = {0};
  while (runner_await(runner, MAX_SECONDS, &reply) && reply.kind < REPLY_FINISHED)
    if (reply.kind == REPLY_READY) runner_let_go(runner);
  if (reply.kind == REPLY_FINISHED) memcpy(ceilings, runner->arena + GUARD_BYTES, sizeof *ceilings);
  if (ceilings->copy_bytes_per_s > 0) return true;
  const char *printed = text_string(&runner->child.output);
  text_append(error, "the probe failed: %s%.*s", reply.message, (int)strcspn(printed, "\n"),
              printed);
  return false;
}

const Ceilings *measured_ceilings(Session *session, Target target, Text *error) {
  enum { MOST_HOST_BYTES = 256 << 20, MEMORY_MULTIPLE = 8 };
  Ceilings *ceilings = target == TARGET_CPU ? &session->cpu_ceilings : &session->gpu_ceilings;
  if (ceilings->copy_bytes_per_s > 0) return ceilings;
  size_t host_bytes = available_memory_bytes() / 4;
  if (host_bytes > MOST_HOST_BYTES) host_bytes = MOST_HOST_BYTES;
  const char *probe = probe_program(session, target, error);
  // Measuring in the sandbox also shows that a student's program can reach the hardware from there.
  const Sandbox *sandbox = session->paths->sandbox;
  char *copy = probe && sandbox ? sandbox_import(sandbox, probe) : NULL;
  if (probe && sandbox && !copy) text_append(error, "cannot copy the probe: %s", strerror(errno));
  RunnerOptions options = {.program = sandbox ? copy : probe,
                           .is_confined = true,
                           .uses_gpu = target == TARGET_GPU,
                           .pins_threads = target == TARGET_CPU,
                           .memory_bytes = (size_t)MEMORY_MULTIPLE * MOST_HOST_BYTES};
  Runner runner = {0};
  bool measured = options.program && runner_open(&runner, session->paths, &options, error) &&
                  ask_for_ceilings(&runner, host_bytes, ceilings, error);
  runner_close(&runner);
  free(copy);
  return measured ? ceilings : NULL;
}

void session_free(Session *session) {
  toolchain_free(&session->toolchain);
  for (Target target = 0; target < TARGET_PLUGIN; target++) build_free(&session->probes[target]);
  for (size_t i = 0; i < session->full_run_count; i++) free(session->full_runs[i].label);
  free(session->full_runs);
}
