#include "grader/judge/trial/setting.h"

#include <errno.h>
#include <string.h>

#include "grader/backend/runner/runner.h"
#include "grader/os/sandbox/sandbox.h"
#include "grader/os/usage.h"

void add_kit_source(Build *build, const Setting *setting, const char *path_in_kit) {
  list_add_format(&build->kit_sources, "%s/%s", setting->places->kit, path_in_kit);
}

Build harness_build(const Setting *setting, Target target) {
  Build build = {.target = target};
  if (target == TARGET_GPU) build.capability = setting->gpu.capability;
  if (target == TARGET_EMULATOR) build.capability = EMULATED_CAPABILITY;
  add_kit_source(&build, setting, "common/harness/harness.c");
  add_kit_source(&build, setting,
                 target == TARGET_CPU ? "common/harness/device_none.c"
                                      : "common/harness/device_cuda.c");
  if (target == TARGET_GPU) add_kit_source(&build, setting, "common/harness/cold_cache.cu");
  return build;
}

const char *probe_program(Setting *setting, Target target, Text *error) {
  Build *probe = &setting->probes[target];
  if (probe->kit_sources.count == 0) {
    *probe = harness_build(setting, target);
    if (target != TARGET_CPU) add_kit_source(probe, setting, "common/probe/queries.c");
    if (target != TARGET_EMULATOR) add_kit_source(probe, setting, "common/probe/ceilings_entry.c");
    if (target == TARGET_GPU) add_kit_source(probe, setting, "common/probe/gpu_ceilings.cu");
    if (target == TARGET_CPU) add_kit_source(probe, setting, "common/probe/cpu_ceilings.c");
    build_all(setting->places, &setting->toolchain, &probe, 1);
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

const Ceilings *measured_ceilings(Setting *setting, Target target, Text *error) {
  enum { MOST_HOST_BYTES = 256 << 20, MEMORY_MULTIPLE = 8 };
  Ceilings *ceilings = target == TARGET_CPU ? &setting->cpu_ceilings : &setting->gpu_ceilings;
  if (ceilings->copy_bytes_per_s > 0) return ceilings;
  size_t host_bytes = available_memory_bytes() / 4;
  if (host_bytes > MOST_HOST_BYTES) host_bytes = MOST_HOST_BYTES;
  const char *probe = probe_program(setting, target, error);
  // Measuring in the sandbox also shows that a student's program can reach the hardware from there.
  const Sandbox *sandbox = setting->places->sandbox;
  char *copy = probe && sandbox ? sandbox_import(sandbox, probe) : NULL;
  if (probe && sandbox && !copy) text_append(error, "cannot copy the probe: %s", strerror(errno));
  RunnerOptions options = {.program = sandbox ? copy : probe,
                           .is_confined = true,
                           .uses_gpu = target == TARGET_GPU,
                           .pins_threads = target == TARGET_CPU,
                           .memory_bytes = (size_t)MEMORY_MULTIPLE * MOST_HOST_BYTES};
  Runner runner = {0};
  bool measured = options.program && runner_open(&runner, setting->places, &options, error) &&
                  ask_for_ceilings(&runner, host_bytes, ceilings, error);
  runner_close(&runner);
  free(copy);
  return measured ? ceilings : NULL;
}

void setting_free(Setting *setting) {
  toolchain_free(&setting->toolchain);
  for (Target target = 0; target < TARGET_PLUGIN; target++) build_free(&setting->probes[target]);
  for (size_t i = 0; i < setting->full_run_count; i++) free(setting->full_runs[i].label);
  free(setting->full_runs);
}
