#include "grader/backend/session.h"

#include <errno.h>
#include <string.h>

#include "grader/backend/build/build.h"
#include "grader/os/sandbox/sandbox.h"
#include "grader/os/usage.h"

static void add_common_sources(Build *build, const Session *session, const char *paths) {
  StringList words = {0};
  list_add_words(&words, paths);
  for (size_t i = 0; i < words.count; i++)
    list_add_format(&build->kit_sources, "%s/common/%s", session->paths->kit, words.items[i]);
  list_free(&words);
}

Build harness_build(const Session *session, const Backend *backend) {
  Build build = {.target = backend->target,
                 .capability = backend->capability ? backend->capability(&session->gpu) : 0};
  add_common_sources(&build, session, "harness/harness.c");
  add_common_sources(&build, session, backend->harness_sources);
  list_add_words(&build.link_flags, "-Xlinker --wrap=main -Xlinker --wrap=cudaMemPrefetchAsync");
  return build;
}

Probe *session_probe(Session *session, const Backend *backend) {
  Probe *probe = session->probes;
  while (probe->backend && probe->backend != backend) probe++;
  probe->backend = backend;
  return probe;
}

const char *probe_program(Session *session, const Backend *backend, Text *error) {
  Build *probe = &session_probe(session, backend)->build;
  if (probe->kit_sources.count == 0) {
    *probe = harness_build(session, backend);
    add_common_sources(probe, session, backend->probe_sources);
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
  while (runner_await(runner, (Patience){.seconds = MAX_SECONDS}, &reply) &&
         reply.kind < REPLY_FINISHED)
    if (reply.kind == REPLY_READY) runner_let_go(runner);
  if (reply.kind == REPLY_FINISHED) memcpy(ceilings, runner->arena + GUARD_BYTES, sizeof *ceilings);
  if (ceilings->copy_bytes_per_s > 0) return true;
  const char *printed = text_string(&runner->child.output);
  text_append(error, "the probe failed: %s%.*s", reply.message, (int)strcspn(printed, "\n"),
              printed);
  return false;
}

const Ceilings *measured_ceilings(Session *session, const Backend *backend, Text *error) {
  enum { MOST_HOST_BYTES = 256 << 20, MEMORY_MULTIPLE = 8 };
  Ceilings *ceilings = &session_probe(session, backend)->ceilings;
  if (ceilings->copy_bytes_per_s > 0) return ceilings;
  size_t host_bytes = available_memory_bytes() / 4;
  if (host_bytes > MOST_HOST_BYTES) host_bytes = MOST_HOST_BYTES;
  const char *probe = probe_program(session, backend, error);
  // Measuring in the sandbox also shows that a student's program can reach the hardware from there.
  const Sandbox *sandbox = session->paths->sandbox;
  char *copy = probe && sandbox ? sandbox_import(sandbox, probe) : NULL;
  if (probe && sandbox && !copy) text_append(error, "cannot copy the probe: %s", strerror(errno));
  RunnerOptions options = {.program = sandbox ? copy : probe,
                           .is_confined = true,
                           .memory_bytes = (size_t)MEMORY_MULTIPLE * MOST_HOST_BYTES};
  backend->configure_runner(&options, false, DEFAULT_PROFILE);
  Runner runner = {0};
  bool measured = options.program && runner_open(&runner, session->paths, &options, error) &&
                  ask_for_ceilings(&runner, host_bytes, ceilings, error);
  runner_close(&runner);
  free(copy);
  if (measured && backend->sample_contention) {
    Contention seen = backend->sample_contention();
    ceilings->denied_share = seen.denied_seconds / seen.seconds;
  }
  return measured ? ceilings : NULL;
}

void session_free(Session *session) {
  toolchain_free(&session->toolchain);
  free(session->device);
  for (size_t i = 0; i < MAX_BACKENDS; i++) build_free(&session->probes[i].build);
  for (size_t i = 0; i < session->full_run_count; i++) free(session->full_runs[i].label);
  free(session->full_runs);
}
