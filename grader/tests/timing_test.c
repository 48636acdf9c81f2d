// When a time is trusted. No test here depends on how fast anything is: the lab's thresholds are
// out of every program's reach, or within it, and the back end says how busy the machine is.
#include <limits.h>
#include <stdlib.h>

#include "grader/backend/cpu.h"
#include "grader/judge/judge.h"
#include "grader/judge/trial/timing.h"
#include "grader/lab/lab_ini.h"
#include "grader/os/files.h"
#include "grader/render/terminal/feedback.h"
#include "grader/result/result.h"
#include "grader/tests/support.h"

#define OUT_OF_REACH "from = 100\\nfull = 200"
#define WITHIN_REACH "from = 1e-12\\nfull = 2e-12"

static int attempts, busy_attempts;

static void count_attempt(const Turns *turns, bool is_timed) {
  (void)turns;
  attempts += is_timed;
}

static Contention scripted_contention(void) {
  return (Contention){.seconds = 1, .denied_seconds = attempts <= busy_attempts ? 0.5 : 0};
}

static void set_thresholds(const char *keys) {
  copy_small_kit(true);
  run_shell(0, "sed -i '/^full =/d; s/^from =.*/%s/' kit/labs/*/lab.ini", keys);
}

// A probe that gives the same ceilings every time, however loaded the real machine is.
static void put_steady_probe(void) {
  run_shell(0, "rm kit/common && mkdir kit/common && ln -s \"$KIT\"/common/* kit/common");
  put_file("kit/common/steady.c",
           "#include \"common/probe/probe.h\"\n"
           "void measure_ceilings(Ceilings *ceilings, size_t bytes) {\n"
           "  *ceilings = (Ceilings){.copy_bytes_per_s = 1e13, .flops_per_s = 1e13};\n}\n");
}

// Grades on a CPU that is busy for so many attempts at timing.
static json_t *grade_while_busy(int busy_for) {
  attempts = 0;
  busy_attempts = busy_for;
  Backend backend = CPU_BACKEND;
  backend.probe_sources = "probe/ceilings_entry.c steady.c";
  backend.take_turn = count_attempt;
  backend.sample_contention = scripted_contention;
  Paths paths = {.kit = path_join(scratch_folder(), "kit"),
                 .cache = path_join(scratch_folder(), "cache"),
                 .programs = path_join(scratch_folder(), "bin")};
  assert_true(make_folders(paths.cache));
  Session session = {.paths = &paths, .toolchain = toolchain_find(&paths)};
  char *folder = path_join(paths.kit, "labs/01-twice");
  char *work = path_join(scratch_folder(), "work/01-twice");
  Lab lab;
  assert_true(lab_load(&lab, session.paths->kit, folder, &(Text){0}));
  Job job;
  job_begin(&job, &session, &lab, work, (Substitute){0});
  job.timed_on = &backend;
  jobs_build(&job, 1, &session);
  json_t *result = job_finish(&job, &session);
  lab_free(&lab);
  free(work);
  free(folder);
  session_free(&session);
  paths_free(&paths);
  return result;
}

static void expect_grade(int busy_for, int least_attempts, double points, double max_points) {
  json_t *result = grade_while_busy(busy_for);
  assert_int_equal(verdict_at(result), VERDICT_PASS);
  assert_true(attempts >= least_attempts);
  assert_true(number_at(result, "points") == points);
  assert_true(number_at(result, "max_points") == max_points);
  assert_int_equal(result_awaits_timing(result), max_points < 5);
  assert_true(json_array_size(json_object_get(result, "timings")) <= 1);
  json_decref(result);
}

static void only_an_undisturbed_time_costs_points(void **state) {
  (void)state;
  set_thresholds(OUT_OF_REACH);
  put_steady_probe();
  hand_in_twice(TWICE_LOOP);
  expect_grade(0, 1, 4, 5);
  expect_grade(1, 2, 4, 5);
  expect_grade(INT_MAX, 3, 4, 4);
}

static void a_time_that_earns_every_point_stands(void **state) {
  (void)state;
  set_thresholds(WITHIN_REACH);
  put_steady_probe();
  hand_in_twice(TWICE_LOOP);
  expect_grade(INT_MAX, 1, 5, 5);
}

static void the_time_limit_costs_points_only_on_an_idle_machine(void **state) {
  (void)state;
  set_thresholds(WITHIN_REACH);
  put_steady_probe();
  set_time_limit(1);
  hand_in_twice("if (n > 10000) pause();" TWICE_LOOP);
  expect_grade(0, 1, 4, 5);
  expect_grade(INT_MAX, 3, 4, 4);
}

// Two rivals for the one core that the grader may use.
#define ON_A_BUSY_CORE                                                                             \
  "taskset -pc \"$(taskset -pc $$ | sed 's/.*[ ,-]//')\" $$ >/dev/null\n"                          \
  "for i in 1 2; do while kill -0 $$; do :; done >/dev/null 2>&1 & rivals=\"$rivals $!\"; done\n"  \
  "trap 'kill $rivals' EXIT\n"

static void real_rivals_are_noticed(void **state) {
  (void)state;
  set_thresholds(OUT_OF_REACH);
  hand_in_twice(TWICE_LOOP);
  run_shell(0, GRADE_IN_COPY " --format gradescope");
  const json_t *test = json_array_get(json_object_get(last_json(), "tests"), 0);
  assert_true(number_at(test, "score") == 4 && number_at(test, "max_score") == 4);
  expect_not_within(text_at(test, "output"), "Fast");

  run_shell(0, ON_A_BUSY_CORE GRADE_IN_COPY " --json");
  const json_t *result = last_result(0);
  assert_true(result_awaits_timing(result) && !is_set_at(result, "speedup"));
  Text feedback = {0};
  render_details(&feedback, result, &PLAIN_PALETTE);
  expect_within(text_string(&feedback), "Fast       not measured");
  expect_within(text_string(&feedback), "busy machine");
  text_free(&feedback);
}

static void the_host_clock_counts_where_events_miss_work(void **state) {
  (void)state;
  Timing steady =
      summarise_runs((double[]){170e-6, 160e-6, 260e-6}, (double[]){151e-6, 150e-6, 149e-6}, 3);
  assert_true(steady.seconds == 150e-6 && steady.spread < 0.02);
  Timing on_another_stream =
      summarise_runs((double[]){170e-6, 160e-6, 165e-6}, (double[]){2e-6, 150e-6, 3e-6}, 3);
  assert_true(on_another_stream.seconds == 165e-6);
  Timing without_events = summarise_runs((double[]){3e-6, 1e-6, 2e-6}, (double[]){0, 0, 0}, 3);
  assert_true(without_events.seconds == 2e-6);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(only_an_undisturbed_time_costs_points),
      SCRATCH_TEST(a_time_that_earns_every_point_stands),
      SCRATCH_TEST(the_time_limit_costs_points_only_on_an_idle_machine),
      SCRATCH_TEST(real_rivals_are_noticed),
      cmocka_unit_test(the_host_clock_counts_where_events_miss_work),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
