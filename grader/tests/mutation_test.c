// The mutants of a source, and what `gpulab verify --mutate` makes of them.
#include <string.h>

#include "grader/tests/support.h"
#include "grader/tools/verify/mutants.h"

static void expect_mutant(const char *source, const char *name, const char *line) {
  Mutants mutants = mutants_of(source);
  const Mutant *found = NULL;
  for (size_t i = 0; i < mutants.count; i++)
    if (strcmp(mutants.items[i].name, name) == 0) found = &mutants.items[i];
  assert_string_equal(found ? found->line : "none", line);
  if (found) expect_within(found->source, line);
  mutants_free(&mutants);
}

static void each_kind_changes_code_alone(void **state) {
  (void)state;
  expect_mutant("\n  if (i < n) f(); // i < n", "bounds, line 2", "if (i <= n) f();");
  expect_mutant("if(i<n) f();", "bounds, line 1", "if(i<=n) f();");
  expect_mutant("for (;; i += step) f();", "strides, line 1", "for (;; i += 1 + step) f();");
  expect_mutant("int i = blockIdx.x;", "types, line 1", "unsigned short i = blockIdx.x;");
  expect_mutant("y = a - b;", "operators, line 1", "y = a + b;");
  expect_mutant("__syncthreads();", "barriers, line 1", "(void)0;");
  expect_mutant("g = divide_rounding_up(f(a, b), 8);", "launches, line 1",
                "g = divide_rounding_up((f(a, b)) - 1, 8);");
  Mutants none = mutants_of("#if A < B\n/* a + b\n c < d */ puts(\"a - b\"); f<int>(p);");
  assert_int_equal(none.count, 0);
}

#define MUTATE "GPULAB_KIT=kit gpulab verify 1 --mutate"

static void survivors_fail_until_they_are_explained(void **state) {
  (void)state;
  copy_small_kit(false);
  put_file("kit/solutions/01-twice/twice.c",
           "#include \"twice.h\"\nvoid twice(float *x, float *y, size_t n) {\n"
           "  if (n > 5000) n = 5000;\n  " TWICE_LOOP "\n}\n");
  run_shell(1, MUTATE);
  expect_within(last_output(), "survives       if (n >= 5000) n = 5000;");
  expect_within(last_output(), "3 mutants killed, 0 equivalent, 1 survive");
  put_file("kit/solutions/01-twice/equivalent-mutants.txt", "bounds, line 3: no change\n");
  run_shell(0, MUTATE " --only bounds");
  put_file("kit/solutions/01-twice/equivalent-mutants.txt", "bounds, line 4: a\ntypes, line 1: b");
  run_shell(1, MUTATE " --only 'bounds, line 4'");
  expect_within(last_output(), "it fails, but is listed");
  expect_within(last_output(), "has no such mutant: types, line 1");
}

static void bundled_mutants_each_run_their_own_code(void **state) {
  (void)state;
  run_shell(0, "gpulab verify saxpy --mutate --quick --only bounds --verbose");
  expect_within(last_output(), "1 mutants killed, 1 equivalent, 0 survive");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_kind_changes_code_alone),
      SCRATCH_TEST(survivors_fail_until_they_are_explained),
      SCRATCH_TEST(bundled_mutants_each_run_their_own_code),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
