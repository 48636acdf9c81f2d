// gpulab compare, and the figures that a student sees before the whole lab is right.
#include "grader/tests/support.h"

#define SOLUTIONS "\"$KIT\"/solutions"
#define COMPARE_TWICE "GPULAB_KIT=$TEST_KIT gpulab compare twice"

static void two_files_show_the_counters_that_moved(void **state) {
  (void)state;
  run_shell(0, "gpulab compare 8 --backend emulator " SOLUTIONS
               "/08-transpose/others/unpadded_tile.cu " SOLUTIONS " | tr -s ' '");
  expect_within(last_output(), "verdict pass pass\npoints 7/8 8/8\n");
  expect_within(last_output(), "\nshared-memory bank conflicts ");
  expect_not_within(last_output(), "\nsectors of global memory ");
  run_shell(0, "gpulab history");
  expect_within(last_output(), "Nothing has been graded");
}

static void runs_come_from_the_history(void **state) {
  (void)state;
  hand_in_twice("");
  run_shell(1, GRADE_TWICE);
  run_shell(2, COMPARE_TWICE);
  expect_within(last_errors(), "fewer than two runs");
  hand_in_twice("oops");
  run_shell(1, GRADE_TWICE);
  hand_in_twice(TWICE_LOOP);
  run_shell(0, GRADE_TWICE);
  run_shell(0, COMPARE_TWICE " | tr -s ' '");
  expect_within(last_output(), "A: run 2 at ");
  expect_within(last_output(), "verdict compile-error pass\n");
  run_shell(0, COMPARE_TWICE " 3 1 | tr -s ' '");
  expect_within(last_output(), "verdict pass wrong\n");
  hand_in_twice("y[n] = 0;" TWICE_LOOP);
  run_shell(1, COMPARE_TWICE " 3 work");
  expect_within(last_output(), "twice.c:6");

  run_shell(2, COMPARE_TWICE " 3 4");
  expect_within(last_errors(), "run 4 did not grade 01-twice");
  run_shell(2, COMPARE_TWICE " 3 absent.c");
  expect_within(last_errors(), "absent.c: No such file");
  run_shell(2, COMPARE_TWICE " 3");
}

static void a_right_task_shows_its_figures_at_once(void **state) {
  (void)state;
  run_shell(1, "mkdir 03-saxpy && sed '/^void saxpy_host/,$d' " SOLUTIONS "/03-saxpy/saxpy.cu "
               ">03-saxpy/saxpy.cu && gpulab grade 3 --from . --backend emulator");
  expect_within(last_output(), "Efficient  0/2  counts once");
  expect_within(last_output(), "0.375 per element, within the budget");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(two_files_show_the_counters_that_moved),
      SCRATCH_TEST(runs_come_from_the_history),
      SCRATCH_TEST(a_right_task_shows_its_figures_at_once),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
