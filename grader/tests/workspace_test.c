// A student's way through the course: init, watch, hint, reset; and an author's new-lab.
#include <stdlib.h>

#include "grader/os/files.h"
#include "grader/tests/support.h"

static void init_makes_a_workspace_and_overwrites_nothing(void **state) {
  (void)state;
  run_shell(0, "gpulab init 'my course' && cd 'my course' && test -f labs/03-saxpy/README.md && "
               "test ! -e labs/03-saxpy/check.c && echo mine >labs/03-saxpy/saxpy.cu && "
               "rm labs/04-trig-openmp/*.c && gpulab init . && cat labs/03-saxpy/saxpy.cu");
  expect_within(last_output(), "Added 1 files");
  expect_within(last_output(), "\nmine\n");
  run_shell(1, "cd 'my course/labs/03-saxpy' && gpulab grade 3 --backend emulator");
  expect_within(last_output(), "compile-error");
  run_shell(3, "touch file; gpulab init file");
  expect_within(last_errors(), "cannot write file/");
}

static void reset_keeps_every_version_of_the_work(void **state) {
  (void)state;
  run_shell(0, "gpulab init . && cd labs/03-saxpy && echo one >saxpy.cu && gpulab reset 3 && "
               "echo two >saxpy.cu && gpulab reset saxpy && gpulab reset 3 && "
               "cmp saxpy.cu \"$KIT/labs/03-saxpy/saxpy.cu\" && cat saxpy.cu.*");
  expect_within(last_output(), "is the starter already.\none\ntwo\n");
  run_shell(2, "gpulab reset");
}

static void reset_in_a_clone_looks_past_the_students_commits(void **state) {
  (void)state;
  run_shell(
      0, "commit() { git add -A && git -c user.name=t -c user.email=t@example.com commit -qm t; }\n"
         "mkdir -p origin/labs && cd origin && cp -R \"$KIT/labs/03-saxpy\" labs && ln -s "
         "\"$KIT/common\" common &&"
         "git init -q && commit && git clone -q . ../clone && cd ../clone && "
         "echo mine >labs/03-saxpy/saxpy.cu && commit && GPULAB_KIT=. gpulab reset 3 && "
         "cmp labs/03-saxpy/saxpy.cu ../origin/labs/03-saxpy/saxpy.cu");
  run_shell(3, "cd clone; rm -rf .git; GIT_CEILING_DIRECTORIES=$(dirname \"$PWD\") GPULAB_KIT=. "
               "gpulab reset 3");
  expect_within(last_errors(), "no untouched copy");
}

static void watch_grades_at_each_save_and_answers_keys(void **state) {
  (void)state;
  hand_in_twice(TWICE_LOOP);
  run_shell(0, "mv work right");
  hand_in_twice("for (size_t i = 0; i < n / 64 * 64 || i < (n > 0); i++) y[i] = 2 * x[i];");
  run_shell(0, "mv work labs; touch screen; export GPULAB_KIT=$TEST_KIT\n"
               "await() { until grep -q \"$1\" screen; do sleep 0.05; done; }\n"
               "{ await '0 of 1 labs'; printf h; await 'About your last'\n"
               "  mv right/01-twice/twice.c labs/01-twice; await '1 of 1 labs'; printf q\n"
               "} | gpulab watch >screen && cat screen");
  expect_within(last_output(), "A nudge.");
  expect_within(last_output(), "The end of the array was left out");
  expect_not_within(last_output(), "\033");
  run_shell(0, "gpulab history");
  expect_within(last_output(), " +");
}

static void mistyped_names_get_a_suggestion(void **state) {
  (void)state;
  run_shell(2, "gpulab garde");
  expect_within(last_errors(), "did you mean grade?");
  run_shell(2, "gpulab grade 06-reduciton");
  expect_within(last_errors(), "did you mean reduction?");
  run_shell(2, "gpulab grade zzz");
  expect_not_within(last_errors(), "did you mean");
}

static void every_command_has_help_with_an_example(void **state) {
  (void)state;
  run_shell(0, "for c in $(gpulab --help | sed -n 's/^  \\([a-z-]*\\) .*/\\1/p'); do "
               "gpulab $c --help | grep -q \"^  gpulab $c\" && echo $c || exit; done");
  expect_within(last_output(), "new-lab");
}

static void colour_is_for_terminals_only(void **state) {
  (void)state;
  const char *in_terminal = "TERM=xterm script -qec 'gpulab hint 3 --all' /dev/null";
  run_shell(0, "NO_COLOR= %s", in_terminal);
  expect_within(last_output(), "\033[1m");
  run_shell(0, "NO_COLOR=1 %s", in_terminal);
  expect_not_within(last_output(), "\033");
}

static void clangd_finds_no_error_in_a_starter_or_solution(void **state) {
  (void)state;
  char *clangd = find_program("clangd");
  if (!clangd) skip();
  free(clangd);
  run_shell(0,
            "gpulab init . && cp \"$KIT/solutions/06-reduction/reduction.cu\" labs/06-reduction && "
            "for f in labs/0[346]*/*.c*; do clangd --check=$f --check-lines=1 || exit; done");
  run_shell(3, "echo 'int x = threadIdx.w;' >>labs/03-saxpy/saxpy.cu; clangd "
               "--check=labs/03-saxpy/saxpy.cu --check-lines=1");
}

static void a_new_lab_works_as_it_is_made(void **state) {
  (void)state;
  run_shell(
      0,
      "mkdir labs solutions; ln -s \"$KIT/common\" common; export GPULAB_KIT=.\n"
      "cp -R \"$KIT/labs/03-saxpy\" labs; cp -R \"$KIT/solutions/03-saxpy\" solutions\n"
      "gpulab new-lab scaled-sum --like 3 && gpulab grade 50-scaled-sum --from solutions --backend "
      "emulator &&"
      "! grep -ril saxpy labs/50* solutions/50*");
  run_shell(2, "GPULAB_KIT=. gpulab new-lab scaled-sum");
  run_shell(2, "GPULAB_KIT=. gpulab new-lab ../escape");
}

#define CMAKE "env -u MAKEFLAGS -u MAKELEVEL -u CFLAGS -u LDFLAGS cmake"

static void cmake_compiles_and_grades_a_workspace(void **state) {
  (void)state;
#ifdef __SANITIZE_ADDRESS__
  skip(); // nearly all of the work is CMake's, so the plain run has covered it
#endif
  run_shell(0, "gpulab init 'my course' && cd 'my course' && " CMAKE " --preset linux && " CMAKE
               " --build build/cmake --target 03-saxpy 04-trig-openmp && "
               "cat build/cmake/compile_commands.json");
  expect_within(last_output(), "labs/16-softmax/softmax.cu");
  run_shell(2, CMAKE " --build 'my course/build/cmake' --target grade-03-saxpy");
  expect_within(last_output(), "wrong");
  run_shell(0, "cd 'my course' && cp \"$KIT/solutions/03-saxpy/saxpy.cu\" labs/03-saxpy && " CMAKE
               " --build build/cmake --target grade-03-saxpy");
  expect_within(last_output(), "pass");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(init_makes_a_workspace_and_overwrites_nothing),
      SCRATCH_TEST(reset_keeps_every_version_of_the_work),
      SCRATCH_TEST(reset_in_a_clone_looks_past_the_students_commits),
      SCRATCH_TEST(watch_grades_at_each_save_and_answers_keys),
      SCRATCH_TEST(mistyped_names_get_a_suggestion),
      SCRATCH_TEST(every_command_has_help_with_an_example),
      SCRATCH_TEST(colour_is_for_terminals_only),
      SCRATCH_TEST(clangd_finds_no_error_in_a_starter_or_solution),
      SCRATCH_TEST(cmake_compiles_and_grades_a_workspace),
      SCRATCH_TEST(a_new_lab_works_as_it_is_made),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
