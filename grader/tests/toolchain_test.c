// Finding the toolkit behind an nvcc that is a wrapper script, in gpulab and in the Makefile.
#include <stdlib.h>

#include "common/base/memory.h"
#include "grader/backend/archer.h"
#include "grader/backend/build/toolchain.h"
#include "grader/os/files.h"
#include "grader/tests/support.h"

// Makes usr/bin/nvcc, which starts a made-up compiler in `toolkit`.
static void put_wrapped_compiler(const char *toolkit) {
  char *compiler = path_join(toolkit, "bin/nvcc");
  put_file(compiler, "#!/bin/sh\ncase $1 in\n--version) echo 'release, V13.0.88' ;;\n"
                     "--dryrun) echo \"#$ _HERE_=${0%%/*}\" >&2 ;;\nesac\n");
  put_file("usr/bin/nvcc", "#!/bin/sh\nexec \"${0%%/usr/bin/nvcc}/%s\" \"$@\"\n", compiler);
  run_shell(0, "chmod +x usr/bin/nvcc '%s'", compiler);
  free(compiler);
}

static void expect_toolkit(const char *expected) {
  char *top = realpath(scratch_folder(), NULL);
  char *wrapper = path_join(top, "usr/bin/nvcc"), *folder = path_join(top, expected);
  setenv("NVCC", wrapper, 1);
  Toolchain toolchain = toolchain_find(&(Paths){.kit = top, .programs = top});
  assert_string_equal(toolchain.nvcc, wrapper); // it may add flags, so it is still what is called
  assert_string_equal(toolchain.toolkit_folder, folder);
  run_shell(0, "printf %%s \"$(sh \"$KIT/grader/setup/find-nvcc.sh\" --toolkit)\"");
  assert_string_equal(last_output(), folder);
  toolchain_free(&toolchain);
  free(folder);
  free(wrapper);
  free(top);
}

static void a_wrapper_leads_to_its_toolkit(void **state) {
  (void)state;
  put_wrapped_compiler("opt/my cuda");
  put_file("opt/my cuda/include/cuda_runtime.h", "%s", "");
  expect_toolkit("opt/my cuda");
}

static void debians_toolkit_lies_around_its_wrapper(void **state) {
  (void)state;
  put_wrapped_compiler("usr/lib/nvidia-cuda-toolkit");
  put_file("usr/include/cuda_runtime.h", "%s", "");
  expect_toolkit("usr");
}

static bool takes_archer_linked_with(const char *flag) {
  put_file("archer.c", "int RunningOnValgrind(void) { return 0; }\n"
                       "int start(void) { return RunningOnValgrind(); }\n");
  run_shell(0, "mkdir -p .tools/lib && gcc -shared -fPIC %s archer.c -o .tools/lib/libarcher.so",
            flag);
  char *kit = (char *)scratch_folder(), *found = archer_find(&(Paths){.kit = kit, .programs = kit});
  bool is_taken = found && path_below(found, kit);
  free(found);
  return is_taken;
}

static void an_archer_that_cannot_reach_the_sanitizer_is_passed_over(void **state) {
  (void)state;
  assert_true(takes_archer_linked_with(""));
  assert_false(takes_archer_linked_with("-Wl,-Bsymbolic-functions"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(an_archer_that_cannot_reach_the_sanitizer_is_passed_over),
      SCRATCH_TEST(a_wrapper_leads_to_its_toolkit),
      SCRATCH_TEST(debians_toolkit_lies_around_its_wrapper)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
