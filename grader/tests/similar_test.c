// gpulab similar, and the class report that shows its pairs. Every name is made up.
#include <string.h>

#include "grader/result/result.h"
#include "grader/tests/class_support.h"

// A starter with much code of its own, which everyone's work therefore shares.
#define GIVEN                                                                                      \
  "if (n == 0) return; if (x == y) { fprintf(stderr, \"same %zu\\n\", n); abort(); }\n"            \
  "volatile float low = x[0], high = x[0];\n"                                                      \
  "for (size_t k = 1; k < n; k++) { if (x[k] < low) low = x[k]; if (x[k] > high) high = x[k]; }\n"

#define UNROLLED                                                                                   \
  "size_t i = 0; for (; i + 2 <= n; i += 2) { y[i] = x[i] + x[i]; y[i + 1] = x[i + 1] + x[i + "    \
  "1]; }\n"                                                                                        \
  "while (i < n) { y[i] = x[i] + x[i]; ++i; }"

static void test_copies_are_found_and_honest_work_is_not(void **state) {
  (void)state;
  begin_class();
  put_twice("kit/labs/01-twice/twice.c", GIVEN "// TODO");
  put_twice(
      "kit/solutions/01-twice/twice.c", GIVEN
      "float *end = y + n; do { float value = *x++; *y++ = value * 2.0f; } while (y != end);");
  put_twice("in/<b>alder/twice.c", GIVEN UNROLLED);
  put_twice("in/oak/twice.c", GIVEN
            "memcpy(y, x, n * sizeof(float)); for (long left = (long)n - 1; left >= 0; --left) "
            "{ y[left] *= 3; }");
  put_copies(
      "kit/solutions/01-twice/twice.c=in/cedar/twice.c|kit/labs/01-twice/twice.c=in/elm/twice.c|"
      "kit/labs/01-twice/twice.c=in/fir/twice.c");
  run_shell(1,
            "mkdir in/birch; sed 's/\\bi\\b/at/g; s/; y/; \\/* mine *\\/\\n y/g' in/*alder/twice.c "
            "> in/birch/twice.c\n" GRADE_CLASS " in; gpulab export out > before; exit 1");
  run_shell(0, "GPULAB_KIT=kit gpulab similar out --json --lab twice");
  char *pairs = json_to_text(json_object_get(last_json(), "pairs"), false);
  assert_int_equal(json_array_size(json_object_get(last_json(), "pairs")), 2);
  expect_within(pairs, "[{\"lab\":\"01-twice\",\"students\":[\"cedar\"],\"score\":1,");
  expect_within(pairs, "\"students\":[\"<b>alder\",\"birch\"],\"score\":1,");
  free(pairs);

  run_shell(0, "GPULAB_KIT=kit gpulab report out --out class.html >&2; gpulab export out | cmp - "
               "before && tr -d '\\n' < class.html");
  expect_within(last_output(), "100%: cedar and solutions/01-twice");
  expect_within(last_output(), "/* mine */");
  expect_within(last_output(), "twice: wrong at n = 1</td><td>3</td><td>elm: ");
  expect_not_within(last_output(), "<b>");
}

int main(void) {
  const struct CMUnitTest tests[] = {SCRATCH_TEST(test_copies_are_found_and_honest_work_is_not)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
