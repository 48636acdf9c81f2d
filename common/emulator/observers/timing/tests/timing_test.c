// The model as the grader and `gpulab run` use it. How close it comes to a card is for
// `make bench-estimate` to say.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/backend/build/build.h"
#include "grader/backend/emulator.h"
#include "grader/backend/emulator/disassembly.h"
#include "grader/os/child.h"
#include "grader/os/files.h"
#include "grader/tests/support.h"

#define CASES "common/emulator/observers/timing/tests/programs/cases.cu"

enum { PATIENCE_SECONDS = 600 };

static Paths paths;
static Toolchain toolchain;
static Build build = {.target = &TARGET_EMULATOR, .capability = EMULATED_CAPABILITY};
static char *sass;
static Child program;
static EmulationReport report;

static int build_cases(void **state) {
  (void)state;
  Text error = {0};
  assert_true(paths_find(&paths, &error));
  char *above_tests = path_folder(paths.programs);
  free(paths.programs);
  paths.programs = above_tests;
  toolchain = toolchain_find(&paths);
  list_add(&build.sources, CASES);
  list_add(&build.flags, "-Xptxas=-v");
  build_all(&paths, &toolchain, (Build *[]){&build}, 1);
  if (build.status != BUILD_DONE) fail_msg("%s", text_string(&build.log));
  sass = disassemble(&paths, &toolchain, build.program, &error);
  if (!sass) fail_msg("%s", text_string(&error));
  return 0;
}

static int forget_cases(void **state) {
  (void)state;
  emulation_report_free(&report);
  child_free(&program);
  free(sass);
  build_free(&build);
  toolchain_free(&toolchain);
  paths_free(&paths);
  return 0;
}

static void run_group(const char *group, EmulationOptions options) {
  Text error = {0};
  options.program = build.program;
  const char *h100 = "h100";
  if (!options.profiles) options.profiles = &h100;
  options.device_count = 1;
  Emulation *emulation = emulation_start(&paths, &options, &error);
  assert_non_null(emulation);
  const int *descriptors = emulation_descriptors(emulation);
  ChildOptions child = {.descriptors = {descriptors[0], descriptors[1]}, .descriptor_count = 2};
  list_add(&child.arguments, build.program);
  list_add(&child.arguments, group);
  char *variable = emulation_variable(CHILD_FIRST_DESCRIPTOR, CHILD_FIRST_DESCRIPTOR + 1);
  list_add(&child.environment, variable);
  child_free(&program);
  emulation_report_free(&report);
  assert_true(child_run(&program, &child, PATIENCE_SECONDS) && child_succeeded(&program));
  assert_true(emulation_collect(emulation, false, PATIENCE_SECONDS, &report, &error));
  emulation_stop(emulation);
  child_options_free(&child);
  free(variable);
}

static EmulationOptions whole(void) {
  return (EmulationOptions){.sass = sass, .skip_checks = true};
}

static EmulationOptions sampled(void) {
  return (EmulationOptions){.sass = sass, .skip_checks = true, .samples_blocks = true};
}

static KernelEstimate estimate_of(const char *name) {
  for (size_t i = 0; i < report.estimates.count; i++)
    if (strcmp(report.estimates.kernels[i].name, name) == 0) return report.estimates.kernels[i];
  fail_msg("there is no estimate for %s", name);
  return (KernelEstimate){0};
}

static void expect_near(double value, double wanted, double share) {
  if (!(fabs(value - wanted) <= share * wanted)) fail_msg("%g is not near %g", value, wanted);
}

static void each_kernel_has_the_limit_that_it_was_made_for(void **state) {
  (void)state;
  run_group("limits", sampled());
  assert_int_equal(report.estimates.count, 14);
  for (size_t i = 0; i < report.estimates.count; i++)
    assert_string_equal(limit_name(report.estimates.kernels[i].longest.limit),
                        report.estimates.kernels[i].name);

  LaunchEstimate crowded = estimate_of("occupancy").longest;
  assert_int_equal(crowded.occupancy_limiter, OCCUPANCY_SHARED_MEMORY);
  assert_true(crowded.blocks_per_sm == 4 && crowded.theoretical_occupancy == 0.125);
  expect_near(crowded.waves, 8192.0 / (4 * 132), 1e-9);
  expect_near(estimate_of("dram").dram_bytes, 8.0 * (1 << 26), 0.1);
  expect_near(estimate_of("fp32").flops, 2.0 * 1000 * 8192 * 256, 1e-9);

  LaunchEstimate spilling = estimate_of("spills").longest;
  char *said = format_string("%d bytes stack frame, %d bytes spill stores",
                             (int)spilling.local_bytes, (int)spilling.spill_bytes);
  const char *of_spills = strstr(text_string(&build.log), "Function properties for _Z6spills");
  assert_true(spilling.spill_bytes > 0 && spilling.registers == 32);
  assert_ptr_equal(strstr(of_spills, said), strchr(of_spills, '\n') + 5);
  free(said);
}

static void the_event_clock_follows_the_cache_and_the_schedule(void **state) {
  (void)state;
  run_group("events", whole());
  char *rest = program.output.bytes;
  double cold = strtod(rest, &rest), warm = strtod(rest, &rest), chain = strtod(rest, &rest);
  assert_true(cold > 1.5 * warm);
  // However ptxas unrolls the loop, each of its dependent steps takes 4 cycles at 1,980 MHz.
  assert_true(chain > 10003 * 4 / 1980.0 && chain < 10003 * 5 / 1980.0 + 4);
}

static void cores_and_checks_change_no_estimate(void **state) {
  (void)state;
  json_t *estimates[3];
  for (size_t i = 0; i < COUNT_OF(estimates); i++) {
    setenv("OMP_NUM_THREADS", i == 0 ? "1" : "5", true);
    run_group("events", (EmulationOptions){.sass = sass, .skip_checks = i < 2});
    estimates[i] = estimates_to_json(&report.estimates);
  }
  unsetenv("OMP_NUM_THREADS");
  assert_int_equal(json_array_size(estimates[0]), 2);
  assert_true(json_equal(estimates[0], estimates[1]) && json_equal(estimates[0], estimates[2]));
  for (size_t i = 0; i < COUNT_OF(estimates); i++) json_decref(estimates[i]);
}

static void a_sample_gives_the_time_of_the_whole(void **state) {
  (void)state;
  run_group("long", whole());
  double seconds = estimate_of("fp32").seconds;
  run_group("long", sampled());
  expect_near(estimate_of("fp32").seconds, seconds, 0.01);
  EmulationOptions smaller = sampled();
  smaller.profiles = (const char *[]){"rtx4060"};
  run_group("long", smaller);
  assert_true(estimate_of("fp32").seconds > 3 * seconds);
}

static void launches_that_are_hard_to_sample_say_what_is_known(void **state) {
  (void)state;
  run_group("endless", sampled());
  assert_true(estimate_of("fp32").is_lower_bound && estimate_of("fp32").seconds > 0.01);
  assert_int_equal(report.findings.count, 0);
  run_group("relay", sampled());
  assert_false(estimate_of("relay").is_lower_bound);
  run_group("chain", whole());
  double seconds = estimate_of("gather").seconds;
  run_group("chain", sampled());
  assert_true(!estimate_of("gather").is_rough && estimate_of("gather").seconds == seconds);
  run_group("broken chain", sampled());
  assert_true(estimate_of("gather").is_rough && !estimate_of("make_indices").is_rough);
}

static void labels_that_nothing_branches_to_change_no_estimate(void **state) {
  (void)state;
  Text labelled = {0};
  const char *at = sass;
  for (const char *marker; (marker = strstr(at + 1, "\t//## File")); at = marker)
    text_append(&labelled, "%.*s.L_x_999999:\n", (int)(marker - at), at);
  text_append(&labelled, "%s", at);
  run_group("events", whole());
  double seconds = estimate_of("fp32").seconds;
  run_group("events", (EmulationOptions){.sass = labelled.bytes, .skip_checks = true});
  assert_true(estimate_of("fp32").seconds == seconds);
  text_free(&labelled);
}

// The listing comes of a student's program, so nothing in it may be relied on.
static void damaged_sass_gives_no_estimate_or_a_finite_one(void **state) {
  (void)state;
  EmulationOptions options = whole();
  options.sass = "\n.text.other:\n";
  run_group("events", options);
  assert_int_equal(report.estimates.count, 0);
  for (size_t gap = 37; gap < 400; gap += 89) {
    char *damaged = copy_string(sass);
    for (size_t i = gap, length = strlen(sass); i < length; i += gap * 7)
      damaged[i] = "\n9 L(,f"[i / gap % 7];
    options.sass = damaged;
    run_group("events", options);
    assert_true(isfinite(report.modelled_seconds) && report.modelled_seconds > 0);
    free(damaged);
  }
}

static void code_is_built_for_the_cards_architecture(void **state) {
  (void)state;
  run_group("architecture", whole());
  assert_string_equal(text_string(&program.output), "__CUDA_ARCH__ 900\n");
  run_shell(0, "gpulab run $KIT/" CASES " --device h100 --device a100 -- architecture");
  assert_string_equal(last_output(), "__CUDA_ARCH__ 800\n");
  assert_string_equal(last_errors(), "");
}

static void calibrate_checks_its_output_first(void **state) {
  (void)state;
  put_file("mine.ini", "[card]\nbased_on = h100\n");
  run_shell(2, "gpulab calibrate");
  expect_within(last_errors(), "needs --out");
  run_shell(2, "gpulab calibrate --out mine.ini");
  run_shell(0, "grep -q based_on mine.ini");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_kernel_has_the_limit_that_it_was_made_for),
      cmocka_unit_test(the_event_clock_follows_the_cache_and_the_schedule),
      cmocka_unit_test(cores_and_checks_change_no_estimate),
      cmocka_unit_test(a_sample_gives_the_time_of_the_whole),
      cmocka_unit_test(launches_that_are_hard_to_sample_say_what_is_known),
      cmocka_unit_test(labels_that_nothing_branches_to_change_no_estimate),
      cmocka_unit_test(damaged_sass_gives_no_estimate_or_a_finite_one),
      SCRATCH_TEST(code_is_built_for_the_cards_architecture),
      SCRATCH_TEST(calibrate_checks_its_output_first),
  };
  return cmocka_run_group_tests(tests, build_cases, forget_cases);
}
