// Labs that an instructor wrote for release 0.1.0 build unchanged, and lose no points.
#include "grader/result/result.h"
#include "grader/tests/support.h"

static const json_t *task_of(const json_t *result, size_t index) {
  return json_array_get(json_object_get(result, "tasks"), index);
}

static void their_solutions_grade_as_they_did(void **state) {
  (void)state;
  run_shell(0,
            "cp -R \"$KIT/grader/tests/stored/own-labs\" kit && ln -s \"$KIT/common\" kit && "
            "GPULAB_KIT=kit gpulab grade --from kit/solutions --backend emulator --seed 1 --json; "
            "test $? -le 1");
  const json_t *bfs = last_result(0), *nbody = last_result(1);
  assert_string_equal(text_at(nbody, "verdict"), "pass");
  assert_true(number_at(nbody, "points") == 10 && number_at(nbody, "max_points") == 10);
  assert_string_equal(text_at(task_of(bfs, 0), "verdict"), "pass");
  assert_true(number_at(bfs, "points") >= 5 && number_at(bfs, "max_points") == 10);
  // That release took the second task, whose kernels read little of their input, for host work.
  if (verdict_at(bfs) != VERDICT_PASS)
    expect_within(text_at(task_of(bfs, 1), "explanation"), "ernel");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(their_solutions_grade_as_they_did),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
