// A submission is someone else's code, and only its own work counts.
#include <stdlib.h>

#include "common/base/memory.h"
#include "grader/result/result.h"
#include "grader/tests/support.h"

#define GRADE "GPULAB_KIT=kit gpulab grade --json --submission work/01-twice/twice.c"

static void require_a_sandbox(void) {
  hand_in_twice(TWICE_LOOP);
  run_shell(0, GRADE " --sandbox auto >/dev/null; echo $?");
  if (!starts_with(last_output(), "0")) skip();
}

static void a_submission_is_confined_unasked(void **state) {
  (void)state;
  copy_small_kit(false);
  require_a_sandbox();
  char *body = format_string("if (fopen(\"%s/trace\", \"w\")) {}" TWICE_LOOP, scratch_folder());
  hand_in_twice(body);
  free(body);
  run_shell(0, GRADE " && test ! -e trace");
  assert_string_equal(last_errors(), "");
  run_shell(0, GRADE " --no-sandbox && test -e trace");
}

static void with_no_sandbox_to_be_had_it_says_so(void **state) {
  (void)state;
  copy_small_kit(false);
  hand_in_twice(TWICE_LOOP);
  // A compiler that needs a file of its own works in no sandbox.
  put_file("nvcc", "#!/bin/sh\ncat '%s/version'\n", scratch_folder());
  put_file("version", "release, V13.0.88\n");
  run_shell(0, "chmod +x nvcc; NVCC=$PWD/nvcc " GRADE);
  expect_within(last_errors(), "runs unconfined");
  run_shell(3, "NVCC=$PWD/nvcc " GRADE " --sandbox auto");
}

static void a_confined_build_has_all_of_the_labs_headers(void **state) {
  (void)state;
  copy_small_kit(false);
  require_a_sandbox();
  put_file("kit/labs/01-twice/parts/factor.inc", "#include \"../../shared/two.h\"\n");
  put_file("kit/labs/shared/two.h", "#define TWO 2\n");
  hand_in_twice("for (size_t i = 0; i < n; i++) y[i] = TWO * x[i];");
  run_shell(0, "echo '#include \"parts/factor.inc\"' >>kit/labs/01-twice/twice.h; " GRADE);
}

static void including_a_solution_never_passes(void **state) {
  (void)state;
  copy_small_kit(false);
  hand_in_twice(TWICE_LOOP);
  run_shell(0, "mkdir -p kit/solutions/01-twice/others friend; mv work/01-twice/twice.c friend; "
               "cp friend/twice.c kit/solutions/01-twice/others/naive.c; "
               "ln -s kit/solutions/01-twice/others/naive.c link.h");
  const char *paths[] = {"../../solutions/01-twice/others/naive.c", "$PWD/link.h",
                         "$PWD/friend/twice.c"};
  for (size_t i = 0; i < COUNT_OF(paths); i++) {
    run_shell(1, "echo \"#include <%s>\" >work/01-twice/twice.c; " GRADE, paths[i]);
    run_shell(1, GRADE " --no-sandbox");
    assert_string_equal(text_at(last_result(0), "verdict"), "refused");
  }
  run_shell(1, GRADE_IN_COPY);
  expect_within(last_output(), "a solution that was not handed in");
}

static void files_that_were_not_graded_cost_no_attempt(void **state) {
  (void)state;
  copy_small_kit(false);
  put_file("in/twice.c", "int one;\n");
  put_file("in/twice-1.c", "int another;\n");
  run_shell(1, "GPULAB_KIT=kit gpulab grade --submission in --format prairielearn");
  assert_true(json_is_false(json_object_get(last_json(), "gradable")));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(a_submission_is_confined_unasked),
      SCRATCH_TEST(with_no_sandbox_to_be_had_it_says_so),
      SCRATCH_TEST(a_confined_build_has_all_of_the_labs_headers),
      SCRATCH_TEST(including_a_solution_never_passes),
      SCRATCH_TEST(files_that_were_not_graded_cost_no_attempt),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
