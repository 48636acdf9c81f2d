#include "grader/backend/cpu.h"

#include "grader/backend/archer.h"

static void add_compile_flags(StringList *command, const Build *build, const char *source) {
  (void)source;
  // The optimiser would hide a variable that threads share by accident, by keeping it in registers.
  list_add_words(command, build->sanitize ? "-O0 -march=native" : "-O3 -march=native");
}

const Target TARGET_CPU = {.add_compile_flags = add_compile_flags};

static bool can_check(const Lab *lab) { return !lab->is_cuda; }

static bool can_time(const Lab *lab, const Gpu *gpu) {
  (void)gpu;
  return !lab->is_cuda;
}

static bool has_threads(const Build *checked) { return has_parallel_region(&checked->included); }

static bool look_for_races(const Paths *paths, Build *build, Text *error) {
  list_add_format(&build->kit_sources, "%s/common/harness/openmp_marker.c", paths->kit);
  if (archer_prepare(paths, build)) return true;
  text_append(error, "%s", NO_ARCHER_ADVICE);
  return false;
}

static void configure_runner(RunnerOptions *options, bool is_checked, const char *devices) {
  (void)devices;
  options->pins_threads = !is_checked;
}

static void take_turn(const Turns *turns, bool is_timed) {
  if (is_timed) turns_take_cores(turns);
}

static void leave_turn(const Turns *turns, bool is_timed) {
  if (is_timed) turns_share_cores(turns);
}

const Backend CPU_BACKEND = {
    .name = "cpu",
    .can_check = can_check,
    .can_time = can_time,
    .target = &TARGET_CPU,
    .harness_sources = "harness/device_none.c",
    .probe_sources = "probe/ceilings_entry.c probe/cpu_ceilings.c",
    .has_threads = has_threads,
    .look_for_races = look_for_races,
    .configure_runner = configure_runner,
    .take_turn = take_turn,
    .leave_turn = leave_turn,
    .sample_contention = sample_contention,
};
