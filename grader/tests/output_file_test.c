// No command overwrites an input, or a file that gpulab did not write.
#include "common/base/memory.h"
#include "grader/tests/support.h"

static void a_report_replaces_only_a_report(void **state) {
  (void)state;
  run_shell(0, "echo '<!DOCTYPE html>' >report.html; ln -s report.html soft; ln report.html hard; "
               "ln -s nowhere dangling; mkdir folder; gpulab history; cp data/history.db before");
  const char *options[] = {"",          "-o soft",           "-o hard", "-o dangling",
                           "-o folder", "-o data/history.db"};
  for (size_t i = 0; i < COUNT_OF(options); i++) {
    run_shell(2, "gpulab report %s", options[i]);
    expect_within(last_errors(), "name another file");
  }
  run_shell(0, "cmp before data/history.db && test ! -e nowhere && cat report.html");
  assert_string_equal(last_output(), "<!DOCTYPE html>\n");
  run_shell(0, "rm report.html; gpulab report && chmod 600 report.html && gpulab report -o soft && "
               "test -L soft && stat -c %%a report.html");
  expect_within(last_output(), "600");
}

static void a_report_can_go_to_a_stream_or_an_empty_file(void **state) {
  (void)state;
  run_shell(0, "touch empty; gpulab report -o empty >log && grep -q '</html>' empty && "
               "gpulab report -o /dev/stdout | grep -q '</html>' && "
               "{ echo first; gpulab report -o /dev/stdout; } >log && sed -n '1,2p;$p' log");
  assert_string_equal(last_output(), "first\n<!DOCTYPE html>\nWrote /dev/stdout.\n");
}

static void a_profile_replaces_only_a_profile(void **state) {
  (void)state;
  put_file("main.cu", "#include \"empty.h\"\n__global__ void k() {}\n"
                      "int main() { k<<<1, 1>>>(); return cudaDeviceSynchronize(); }\n");
  run_shell(0, "touch empty.h; ln main.cu hard; echo '[1]' >other.json; cp main.cu before");
  const char *files[] = {"main.cu", "hard", "empty.h", "other.json"};
  for (size_t i = 0; i < COUNT_OF(files); i++)
    run_shell(2, "gpulab run main.cu --profile=%s", files[i]);
  run_shell(0, "cmp main.cu before && test ! -s empty.h && grep -x '.1.' other.json");
  run_shell(0, "gpulab run main.cu --profile=p.json && gpulab run main.cu --profile=p.json");
  run_shell(2, "gpulab run main.cu --profile=p.json -- p.json");
  run_shell(2, "gpulab report -o p.json");
}

static void init_and_reset_write_through_no_link(void **state) {
  (void)state;
  run_shell(0, "mkdir -p labs/03-saxpy && cd labs/03-saxpy && echo mine >../../work.cu && "
               "ln -s ../../work.cu saxpy.cu && ln -s ../../later README.md && "
               "ln -s ../../later saxpy.cu.1.bak && gpulab init ../.. && gpulab reset 3 && "
               "test -L README.md && test -L saxpy.cu.1.bak && test ! -e ../../later && "
               "cat ../../work.cu saxpy.cu.2.bak");
  expect_within(last_output(), "\nmine\nmine\n");
}

static void the_site_is_not_built_over_other_files(void **state) {
  (void)state;
  put_file("site/index.html", "mine");
  run_shell(2, "site=$PWD/site; cd \"$KIT\"; sh docs/site/build.sh \"$site\"");
  expect_within(last_errors(), "holds other files");
  run_shell(0, "grep mine site/index.html");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(a_report_replaces_only_a_report),
      SCRATCH_TEST(a_report_can_go_to_a_stream_or_an_empty_file),
      SCRATCH_TEST(a_profile_replaces_only_a_profile),
      SCRATCH_TEST(init_and_reset_write_through_no_link),
      SCRATCH_TEST(the_site_is_not_built_over_other_files),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
