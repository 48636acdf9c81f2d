// Runs features.cu through `gpulab run`, with every check on, and expects what a real GPU printed.
#include <libgen.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "common/base/io.h"

#define FEATURES "common/emulator/exec/tests/programs/features"

enum { MAX_OUTPUT_BYTES = 1 << 16 };

static void the_emulator_prints_what_the_gpu_did(void **state) {
  static char output[MAX_OUTPUT_BYTES];
  char *command =
      format_string("'%s/../gpulab' run --backend emulator " FEATURES ".cu 2>&1", (char *)*state);
  FILE *pipe = popen(command, "r");
  free(command);
  assert_non_null(pipe);
  output[fread(output, 1, sizeof output - 1, pipe)] = 0;
  int status = pclose(pipe);

  Text recorded = {0};
  assert_true(read_file(FEATURES ".txt", MAX_OUTPUT_BYTES, &recorded));
  assert_string_equal(output, text_string(&recorded));
  assert_int_equal(status, 0);
  text_free(&recorded);
}

int main(int argc, char **argv) {
  (void)argc;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_prestate(the_emulator_prints_what_the_gpu_did, dirname(argv[0]))};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
