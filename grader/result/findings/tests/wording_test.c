// What a student reads.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "common/base/memory.h"
#include "grader/result/findings/counters_text.h"
#include "grader/result/findings/findings_text.h"

static const SourceView VIEW = {.directory = "grader/result/findings/tests", .compiled_in = "/box"};

static Place at_line(uint32_t line) { return (Place){(char *)"/box/sample.txt", line, 0}; }

static void assert_text(Text *text, const char *expected) {
  assert_string_equal(text_string(text), expected);
  text_free(text);
}

static void a_race_shows_both_lines_and_the_remedy(void **state) {
  (void)state;
  Findings findings = {0};
  findings_add(&findings, finding_make(FINDING_LEAK, place_on_host(4), "x is never freed"));
  Finding race =
      finding_make(FINDING_RACE, at_line(1), "one writes, one reads at " OTHER_PLACE ", oh");
  finding_set_other(&race, at_line(2));
  finding_add_note(&race, place_on_host(9), "a note whose line was never found");
  finding_set_remedy(&race, "Add a barrier.");
  race.kernel = copy_string("reverse");
  race.count = 64;
  findings_add(&findings, race);
  Text text = {0};
  findings_render(&text, &findings, &VIEW);
  assert_text(&text, "sample.txt:1: error: race: one writes, one reads at sample.txt:2, oh\n"
                     "    1 | tile[t] = x[t];\n"
                     "sample.txt:2: note: the other access is here\n"
                     "    2 | y[t] = tile[63 - t];\n"
                     "  In kernel reverse. This happened 64 times; the first is shown.\n"
                     "  Add a barrier.\n"
                     "\n"
                     "(unknown):0: warning: leak: x is never freed\n"
                     "\n"
                     "Found 1 error and 1 warning.\n");
  json_t *json = findings_render_json(&findings, &VIEW), *second = json_array_get(json, 1);
  assert_string_equal(json_string_value(json_object_get(second, "file")), "sample.txt");
  assert_string_equal(json_string_value(json_object_get(second, "severity")), "error");
  json_decref(json);
  findings_free(&findings);
}

static void student_text_cannot_steer_the_terminal(void **state) {
  (void)state;
  Text text = {0};
  source_append_clean(&text, "a\x1b[2J\r\n\tb\xc2\x9b\xe2\x80\xae\xff\xc0\x80 caf\xc3\xa9\xe2\x82");
  assert_text(&text, "a?[2J?? b????? caf\xc3\xa9??");
  Finding finding = finding_make(FINDING_HANG, (Place){(char *)"a\nb.cu", 1, 0}, "x\x1by");
  finding_headline(&text, &finding, NULL);
  assert_text(&text, "a?b.cu:1: error: hang: x?y");
  finding_free(&finding);
}

static void only_handed_in_files_are_quoted(void **state) {
  (void)state;
  Text text = {0};
  source_append_quote(&text, "/box/../findings_text.h", 1, &VIEW);
  source_append_quote(&text, "../findings_text.h", 1, &VIEW);
  source_append_quote(&text, "/boxsample.txt", 1, &VIEW);
  source_append_quote(&text, "/box/sample.txt", 99, &VIEW);
  assert_text(&text, "");
  source_append_quote(&text, "grader/result/findings/tests/sample.txt", 1, NULL);
  assert_text(&text, "    1 | tile[t] = x[t];\n");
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
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_race_shows_both_lines_and_the_remedy),
                                     cmocka_unit_test(student_text_cannot_steer_the_terminal),
                                     cmocka_unit_test(only_handed_in_files_are_quoted),
                                     cmocka_unit_test(the_spender_is_named_and_drawn),
                                     cmocka_unit_test(the_profile_names_the_costliest_line)};
  return cmocka_run_group_tests_name("wording", tests, NULL, NULL);
}
