// `make lint-layers`, on small trees that each break one of its rules.
#include "grader/tests/support.h"

#define LINT "sh \"$KIT/grader/setup/lint-layers.sh\""
#define OBSERVERS "common/emulator/observers/"

static void put_includer(const char *path, const char *included) {
  put_file(path, "#include \"%s\"\n", included);
}

static void put_sound_tree(void) {
  put_file("common/base/text.h", "typedef struct { int length; } Text;\n");
  put_includer("common/base/text.c", "common/base/text.h");
  put_includer(OBSERVERS "shared/order.h", "common/base/text.h");
  put_includer(OBSERVERS "memcheck/memcheck.h", OBSERVERS "shared/order.h");
  put_includer(OBSERVERS "list.c", OBSERVERS "memcheck/memcheck.h");
  put_file("grader/os/child.h", "typedef struct Child Child;\n");
  put_file("grader/os/child.c", "#include \"grader/os/child.h\"\nstruct Child { int id; };\n");
  put_includer("grader/cli/command.h", "grader/os/child.h");
  put_file("common/base/tests/text_test.c",
           "#include \"grader/cli/command.h\"\ntypedef int Text;\n");
}

static void expect_refusal(const char *path, const char *included, const char *message) {
  put_includer(path, included);
  run_shell(1, LINT);
  expect_within(last_errors(), message);
  run_shell(0, "rm %s && " LINT, path);
}

static void includes_point_down(void **state) {
  (void)state;
  put_sound_tree();
  expect_refusal("grader/os/up.c", "grader/cli/command.h",
                 "grader/os/up.c:1: error: grader/os may not include grader/cli/command.h");
  expect_refusal("grader/os/up.c", "../cli/command.h", "may not include grader/cli/command.h");
  expect_refusal("common/probe/up.cu", "grader/os/child.h", "common/probe may not include");
  expect_refusal(OBSERVERS "timing/timing.c", OBSERVERS "memcheck/memcheck.h",
                 "observers/timing may not include");
  expect_refusal("grader/extra/new.c", "common/base/text.h", "in no layer");
}

static void includes_close_no_circle(void **state) {
  (void)state;
  put_sound_tree();
  put_includer("grader/os/sandbox/start.h", "grader/os/child.h");
  expect_refusal("grader/os/tool.c", "grader/os/sandbox/start.h", "these folders include each");
  put_file("common/base/io.h", "\n");
  put_includer("common/base/text.c", "common/base/io.h");
  expect_refusal("common/base/io.c", "common/base/text.h", "these modules include each");
}

static void a_type_name_has_one_definition(void **state) {
  (void)state;
  put_sound_tree();
  put_file("grader/cli/words.c", "typedef enum { SHORT, LONG } Text;\ntypedef int Child;\n");
  run_shell(1, LINT);
  expect_within(last_errors(), "the type Text is also defined");
  expect_within(last_errors(), "the type Child is also defined");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(includes_point_down),
      SCRATCH_TEST(includes_close_no_circle),
      SCRATCH_TEST(a_type_name_has_one_definition),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
