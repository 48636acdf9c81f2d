// The scripts that Gradescope and GitHub Actions run, outside those services.
#include "grader/result/result.h"
#include "grader/tests/class_support.h"

#define RUN_AUTOGRADER                                                                             \
  "AUTOGRADER_FOLDER=$PWD GPULAB_KIT=$PWD/kit "                                                    \
  "\"$KIT/grader/course/platforms/gradescope/run_autograder\" && cat results/results.json"

static void gradescope_gets_a_result_before_its_time_is_up(void **state) {
  (void)state;
  copy_small_kit(false);
  put_twice("submission/twice.c", TWICE_LOOP);
  run_shell(0, "mkdir -p source/kit/build && ln -s \"$(command -v gpulab)\" source/kit/build && "
               "echo 555 >source/seconds && " RUN_AUTOGRADER);
  expect_in_json(last_json(), "\"score\":4,\"max_score\":4");

  // A grader that has finished one lab, and would never finish the next.
  run_shell(0, "rm source/kit/build/gpulab; echo 2 >source/seconds");
  put_file("source/kit/build/gpulab",
           "#!/bin/sh\nprintf 'a \"quote\", \\\\ \\033 \\377 é\\n' >&2; exec sleep 600\n");
  run_shell(0, "chmod +x source/kit/build/gpulab && " RUN_AUTOGRADER);
  expect_within(text_at(last_json(), "output"), "stopped after 2 seconds, so this is not a grade");
  expect_within(text_at(last_json(), "output"), "a \"quote\", \\   é\n");
  assert_false(is_set_at(last_json(), "score") || is_set_at(last_json(), "tests"));

  run_shell(2, "MINUTES=41 sh \"$KIT/grader/course/platforms/gradescope/make-zip.sh\" .");
  expect_within(last_errors(), "from 2 to 40");
}

// The workflow's last step, as GitHub runs it.
#define GRADE_STEP                                                                                 \
  "sed '1,/run: |/d' \"$KIT/grader/course/platforms/github/grade.yml\" >step && "                  \
  "GPULAB_KIT=kit GITHUB_STEP_SUMMARY=summary bash -eo pipefail step"

static void the_workflow_grades_the_workspace(void **state) {
  (void)state;
  copy_small_kit(true);
  put_twice("work/labs/01-twice/twice.c", TWICE_LOOP);
  run_shell(0, "mkdir kit/build && ln -s \"$(command -v gpulab)\" kit/build && " GRADE_STEP);
  expect_within(last_output(), "{\"scores\":{\"01-twice\":4}}");
  put_twice("work/labs/01-twice/twice.c", "");
  run_shell(1, "export GRADED_LABS=1; " GRADE_STEP);
  run_shell(0, "cat summary");
  expect_within(last_output(), "wrong");
}

int main(void) {
  const struct CMUnitTest tests[] = {SCRATCH_TEST(gradescope_gets_a_result_before_its_time_is_up),
                                     SCRATCH_TEST(the_workflow_grades_the_workspace)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
