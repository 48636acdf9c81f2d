// Whole programs through `gpulab run`: typical mistakes, and CUB.
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/io.h"
#include "grader/tests/support.h"

#define TESTS "common/emulator/observers/tests"

static const char *run(int status, const char *file) {
  run_shell(status, "cd \"$KIT\" && gpulab run --backend emulator %s", file);
  return last_errors();
}

// "FILE:LINE: error: KIND: ", from the file's mark.
static char *marked_headline(const char *file) {
  Text source = {0};
  assert_true(read_file(file, SIZE_MAX, &source));
  int line = 1;
  const char *at = text_string(&source);
  while (*at && !starts_with(at, "// <- ")) line += *at++ == '\n';
  assert_true(*at);
  at += strlen("// <- ");
  char *headline = format_string("%s:%d: error: %.*s: ", file, line, (int)strcspn(at, "\n"), at);
  text_free(&source);
  return headline;
}

static void each_mistake_is_the_first_finding(void **state) {
  (void)state;
  glob_t files;
  assert_int_equal(glob(TESTS "/mistakes/*.cu", 0, NULL, &files), 0);
  for (size_t i = 0; i < files.gl_pathc; i++) {
    char *headline = marked_headline(files.gl_pathv[i]);
    const char *output = run(1, files.gl_pathv[i]);
    if (!starts_with(output, headline)) fail_msg("expected %s in:\n%s", headline, output);
    // One mistake may show on several lines, but must not set off other kinds of finding.
    const char *kind = strstr(headline, ": error: ");
    for (const char *at = output; (at = strstr(at, ": error: ")); at++)
      assert_true(starts_with(at, kind));
    assert_null(strstr(output, "warning"));
    free(headline);
  }
  globfree(&files);
}

static void a_finding_reads_well(void **state) {
  (void)state;
#define GUARD TESTS "/mistakes/missing_guard.cu"
  assert_string_equal(
      run(1, GUARD),
      GUARD ":5: error: out-of-bounds: thread 232 of block 3 writes element 1000 of the buffer in "
            "argument 1, which has 1000 elements of 4 bytes\n"
            "    5 | x[blockIdx.x * blockDim.x + threadIdx.x] = 1.0f; // <- out-of-bounds\n" GUARD
            ":10: note: the buffer was allocated here\n"
            "   10 | cudaMalloc(&x, 1000 * sizeof(float));\n"
            "  In kernel fill. This happened 24 times; the first is shown.\n"
            "  Grids are rounded up, so guard the access with `if (i < n)`. Check too that the "
            "buffer was\n"
            "  allocated in bytes: n * sizeof(element).\n\n"
            "Found 1 error.\n");
}

static void cub_raises_nothing(void **state) {
  (void)state;
  assert_string_equal(run(0, TESTS "/programs/cub.cu"), "");
}

int main(void) {
  const struct CMUnitTest tests[] = {SCRATCH_TEST(each_mistake_is_the_first_finding),
                                     SCRATCH_TEST(a_finding_reads_well),
                                     SCRATCH_TEST(cub_raises_nothing)};
  return cmocka_run_group_tests_name("programs", tests, NULL, NULL);
}
