// What a student reads of the counters.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "common/base/memory.h"
#include "grader/result/findings/counters_text.h"

static const SourceView VIEW = {.directory = "common/diag/tests", .compiled_in = "/box"};

static void assert_text(Text *text, const char *expected) {
  assert_string_equal(text_string(text), expected);
  text_free(text);
}

static Counters strided_counters(void) {
  Counters counters = {0};
  KernelCounters *kernel = counters_kernel(&counters, "gather");
  kernel->launches = 1;
  kernel->threads = 8;
  LineCounters *line = counters_line(kernel, "/box/sample.txt", 1);
  line->counts[COUNTER_GLOBAL_REQUESTS] = 1;
  line->counts[COUNTER_GLOBAL_SECTORS] = 3;
  line->counts[COUNTER_IDEAL_SECTORS] = 1;
  line->global = (AccessSample){0x1f, 4, 3, 1, false, {0, 16, 32, 48, 260}};
  line = counters_line(kernel, "/box/sample.txt", 2);
  line->counts[COUNTER_GLOBAL_SECTORS] = line->counts[COUNTER_BANK_CONFLICTS] = 1;
  line->shared = (AccessSample){0xf, 4, 2, 1, true, {0, 128, 8, 8}};
  return counters;
}

static void the_spender_is_named_and_drawn(void **state) {
  (void)state;
  Counters counters = strided_counters();
  Text text = {0};
  counters_render_spender(&text, &counters, COUNTER_GLOBAL_SECTORS, &VIEW);
  assert_text(&text,
              "sample.txt:1 spends 3 of the 4 sectors of global memory\n"
              "    1 | tile[t] = x[t];\n"
              "  One warp's read, 4 bytes for each of 5 lanes, took 3 sectors where 1 would do:\n"
              "    lane    0          2          4\n"
              "    memory [#...#...] [#...#...]~[.#......]\n"
              "  Memory moves in whole 32-byte sectors [ ]: # is a word that was wanted, "
              ". is waste, ~ is a jump.\n");
  counters_render_spender(&text, &counters, COUNTER_BANK_CONFLICTS, &VIEW);
  assert_non_null(
      strstr(text_string(&text), "write, 4 bytes for each of 4 lanes, took 2 wavefronts"));
  assert_non_null(strstr(text_string(&text), "   # . # . . "));
  assert_non_null(strstr(text_string(&text), "   # . . . . "));
  text_free(&text);
  counters_render_spender(&text, &counters, COUNTER_FLOPS, &VIEW);
  assert_text(&text, "");
  counters_free(&counters);
}

static void the_profile_names_the_costliest_line(void **state) {
  (void)state;
  Counters counters = strided_counters();
  Text text = {0};
  counters_render_profile(&text, &counters, &VIEW);
  assert_non_null(strstr(text_string(&text), "Kernel gather: 1 launch, 8 threads\n"));
  assert_non_null(strstr(text_string(&text), " 3.0/1.0 "));
  assert_non_null(strstr(text_string(&text), "Costliest line: sample.txt:1 spends 3"));
  text_free(&text);
  counters_free(&counters);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_spender_is_named_and_drawn),
                                     cmocka_unit_test(the_profile_names_the_costliest_line)};
  return cmocka_run_group_tests_name("counters", tests, NULL, NULL);
}
