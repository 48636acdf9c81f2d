// Labs that an instructor wrote for release 0.1.0 build unchanged, and lose no points.
#include "grader/result/result.h"
#include "grader/tests/support.h"

#define GRADE_OWN "GPULAB_LABS=kit gpulab grade --backend emulator --seed 1 --json "

static void copy_kit(void) { run_shell(0, "cp -R \"$KIT/grader/tests/stored/own-labs\" kit"); }

static void expect_full_marks(const json_t *result) {
  assert_string_equal(text_at(result, "verdict"), "pass");
  assert_true(number_at(result, "points") == 10 && number_at(result, "max_points") == 10);
  assert_int_equal(json_array_size(json_object_get(result, "review")), 0);
}

// The search's second task reads little of its graph.
static void their_solutions_get_full_marks(void **state) {
  (void)state;
  copy_kit();
  run_shell(0, GRADE_OWN "--from kit/solutions");
  expect_full_marks(last_result(0));
  expect_full_marks(last_result(1));
}

static void an_output_may_start_with_a_memset_but_needs_a_kernel(void **state) {
  (void)state;
  copy_kit();
  run_shell(1, GRADE_OWN "--from kit/hand-ins");
  expect_full_marks(last_result(0));
  assert_string_equal(text_at(last_result(1), "verdict"), "wrong");
  expect_within(last_output(), "No kernel was launched");
}

static void a_check_that_prints_poison_calls_it_unwritten(void **state) {
  (void)state;
  copy_kit();
  run_shell(1, GRADE_OWN "61 --from kit/labs");
  expect_within(last_output(), "parent[0] is a value that was never written");
}

static void hand_in_search(const char *name) {
  copy_kit();
  run_shell(0, "mkdir -p work/61-bfs && cp kit/further/%s.cu work/61-bfs/bfs.cu", name);
}

static void a_race_is_allowed_only_on_the_buffer_that_is_named(void **state) {
  (void)state;
  hand_in_search("any-parent");
  run_shell(1, GRADE_OWN "61 --from work");
  assert_string_equal(text_at(last_result(0), "verdict"), "unsafe");
  run_shell(1, "sed -i '/^header/a races_allowed_on = edges' kit/labs/61-bfs/lab.ini; " GRADE_OWN
               "61 --from work");
  assert_string_equal(text_at(last_result(0), "verdict"), "unsafe");
  run_shell(0, "sed -i 's/= edges/= edges, parent/' kit/labs/61-bfs/lab.ini; " GRADE_OWN
               "61 --from work");
  expect_full_marks(last_result(0));
}

static void a_crash_in_a_check_is_a_fault_at_its_line(void **state) {
  (void)state;
  hand_in_search("wild-index");
  run_shell(3, "cp -R kit/solutions/62-nbody work; " GRADE_OWN "--from work");
  assert_string_equal(text_at(last_result(0), "verdict"), "fault");
  assert_false(is_set_at(last_result(0), "points"));
  expect_within(last_output(), "labs/61-bfs/check.c:33 (Segmentation fault)");
  expect_full_marks(last_result(1));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(their_solutions_get_full_marks),
      SCRATCH_TEST(an_output_may_start_with_a_memset_but_needs_a_kernel),
      SCRATCH_TEST(a_check_that_prints_poison_calls_it_unwritten),
      SCRATCH_TEST(a_race_is_allowed_only_on_the_buffer_that_is_named),
      SCRATCH_TEST(a_crash_in_a_check_is_a_fault_at_its_line),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
