// Each way for student code to end gets its own verdict, from the real program.
#include "grader/result/result.h"
#include "grader/tests/support.h"

static const json_t *first_task(void) {
  return json_array_get(json_object_get(last_result(0), "tasks"), 0);
}

static void expect_failed_result(const char *verdict, double points, const char *says) {
  assert_string_equal(text_at(last_result(0), "verdict"), verdict);
  assert_true(number_at(last_result(0), "points") == points);
  assert_true(number_at(last_result(0), "max_points") == 5);
  assert_false(is_set_at(last_result(0), "speedup"));
  expect_within(last_output(), says);
}

static void expect_grade(const char *body, const char *verdict, double points, const char *says) {
  hand_in_twice(body);
  run_shell(1, GRADE_TWICE " --json");
  expect_failed_result(verdict, points, says);
}

static void expect_hang(const char *body) {
  hand_in_twice(body);
  run_shell(1, GRADE_IN_COPY " --json");
  expect_failed_result("hang", 0, "time limit of 2 s");
}

static void right_work_passes_with_a_measured_speedup(void **state) {
  (void)state;
  hand_in_twice(TWICE_LOOP);
  run_shell(0, GRADE_TWICE " --json");
  assert_true(number_at(last_json(), "format") == 1);
  assert_string_equal(text_at(last_result(0), "lab"), "01-twice");
  assert_string_equal(text_at(last_result(0), "verdict"), "pass");
  assert_true(number_at(last_result(0), "points") >= 4);
  expect_speedup(last_result(0));
}

static void a_compile_error_names_the_students_own_file(void **state) {
  (void)state;
  expect_grade("y[0] = ;", "compile-error", 0, "does not compile");
  expect_within(last_errors(), "work/01-twice/twice.c:6:");
  expect_grade("void absent(void); absent();", "compile-error", 0, "does not link");
}

static void a_crash_is_placed_at_its_line(void **state) {
  (void)state;
  expect_grade("*(volatile int *)64 = 1;", "crash", 0, "crashed");
  expect_within(last_errors(), "work/01-twice/twice.c:6: error: out-of-bounds:");
  expect_grade("abort();", "crash", 0, "signal 6");
}

static void spinning_and_sleeping_are_both_hangs(void **state) {
  (void)state;
  copy_small_kit(true);
  set_time_limit(2);
  expect_hang("for (volatile int i = 0;;) i = 1;");
  expect_hang("pause();");
}

static void exiting_or_printing_pass_is_no_pass(void **state) {
  (void)state;
  expect_grade("puts(\"PASS\"); exit(0);", "early-exit", 0, "exited with status 0");
  expect_grade("puts(\"Test PASSED\");", "wrong", 0, "earns nothing");
  expect_within(text_at(first_task(), "printed"), "Test PASSED");
}

static void floods_are_stopped(void **state) {
  (void)state;
  expect_grade("for (int i = 0; i < 1000000; i++) puts(\"debugging\");", "output-limit", 0,
               "lines left out");
  expect_grade(
      "for (int i = 0; i < 100; i++) { memset(malloc(8 << 20), 1, 8 << 20); usleep(2000); }",
      "memory-limit", 0, "256 MiB");
}

static void the_smallest_failing_case_is_shown_with_its_pattern(void **state) {
  (void)state;
  expect_grade("for (size_t i = 0; i < n && i < 768; i++) y[i] = 2 * x[i];", "wrong", 0,
               "The last 232 elements of y were never written");
  assert_string_equal(text_at(first_task(), "case"), "n = 1000");
  expect_within(last_output(), "y[768]: expected ");
}

static void inputs_must_stay_unchanged(void **state) {
  (void)state;
  expect_grade("for (size_t i = 0; i < n; i++) y[i] = x[i] *= 2;", "wrong", 0, "x[0] was changed");
}

static void an_invalid_write_costs_all_but_the_correct_points(void **state) {
  (void)state;
  expect_grade(TWICE_LOOP "y[n] = 0;", "unsafe", 3, "y[0] was written, but y has only 0");
  expect_within(last_errors(), "twice.c:6: error: out-of-bounds:");
  expect_grade(TWICE_LOOP "volatile int most = 2147483647; most += 1;", "unsafe", 3,
               "undefined-behavior");
}

static void timed_runs_are_judged_too(void **state) {
  (void)state;
  expect_grade("if (n > 1000) return;" TWICE_LOOP, "wrong", 0, "n = 262144");
  expect_grade("static int calls; if (n > 1000 && ++calls > 3) return;" TWICE_LOOP, "wrong", 0,
               "never written");
}

static void being_too_slow_to_time_costs_only_the_fast_points(void **state) {
  (void)state;
  copy_small_kit(true);
  set_time_limit(2);
  hand_in_twice("if (n > 1000) pause();" TWICE_LOOP);
  run_shell(0, GRADE_IN_COPY " --json");
  assert_true(number_at(last_result(0), "points") == 4);
  bool was_busy = result_awaits_timing(last_result(0)); // timing_test.c has each case for certain
  assert_true(number_at(last_result(0), "max_points") == (was_busy ? 4 : 5));
  expect_within(last_output(), was_busy ? "busy" : "Too slow to time");
}

static void a_time_below_the_floor_is_flagged_and_not_scored(void **state) {
  (void)state;
  hand_in_twice(TWICE_LOOP
                "}\n#include <time.h>\nint clock_gettime(clockid_t id, struct timespec *now) {"
                "static long ticks; *now = (struct timespec){0, ++ticks}; return 0;");
  run_shell(0, GRADE_TWICE " --json");
  expect_within(last_output(), "below what this hardware can do");
  assert_false(is_set_at(last_result(0), "speedup"));
  assert_true(number_at(last_result(0), "points") == 4);
}

static void missing_files_and_functions_are_named(void **state) {
  (void)state;
  put_file("work/01-twice/twice.c", "void thrice(void) {}\n");
  run_shell(1, GRADE_TWICE);
  expect_within(last_output(), "There is no function twice");
  run_shell(1, "rm work/01-twice/twice.c; " GRADE_TWICE);
  expect_within(last_output(), "Cannot read work/01-twice/twice.c: No such file");
  run_shell(1, "mkfifo work/01-twice/twice.c; " GRADE_TWICE);
  expect_within(last_output(), "not an ordinary file");
  run_shell(1, "rm work/*/*; yes | head -c 1100000 >work/01-twice/twice.c; " GRADE_TWICE);
  expect_within(last_output(), "limit of 1024 KiB");
}

static void printed_text_cannot_steer_the_terminal(void **state) {
  (void)state;
  hand_in_twice("puts(\"\\033[2J\\xff\");");
  run_shell(1, GRADE_TWICE);
  expect_within(last_output(), "?[2J?");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(right_work_passes_with_a_measured_speedup),
      SCRATCH_TEST(a_compile_error_names_the_students_own_file),
      SCRATCH_TEST(a_crash_is_placed_at_its_line),
      SCRATCH_TEST(spinning_and_sleeping_are_both_hangs),
      SCRATCH_TEST(exiting_or_printing_pass_is_no_pass),
      SCRATCH_TEST(floods_are_stopped),
      SCRATCH_TEST(the_smallest_failing_case_is_shown_with_its_pattern),
      SCRATCH_TEST(inputs_must_stay_unchanged),
      SCRATCH_TEST(an_invalid_write_costs_all_but_the_correct_points),
      SCRATCH_TEST(timed_runs_are_judged_too),
      SCRATCH_TEST(being_too_slow_to_time_costs_only_the_fast_points),
      SCRATCH_TEST(a_time_below_the_floor_is_flagged_and_not_scored),
      SCRATCH_TEST(missing_files_and_functions_are_named),
      SCRATCH_TEST(printed_text_cannot_steer_the_terminal),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
