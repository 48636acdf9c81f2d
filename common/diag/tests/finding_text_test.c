// What a student reads of a finding.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "common/base/memory.h"
#include "common/diag/finding_json.h"
#include "common/diag/finding_text.h"

static const SourceView VIEW = {.directory = "common/diag/tests", .compiled_in = "/box"};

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
  source_append_quote(&text, "/box/../finding_text.h", 1, &VIEW);
  source_append_quote(&text, "../finding_text.h", 1, &VIEW);
  source_append_quote(&text, "/boxsample.txt", 1, &VIEW);
  source_append_quote(&text, "/box/sample.txt", 99, &VIEW);
  assert_text(&text, "");
  source_append_quote(&text, "common/diag/tests/sample.txt", 1, NULL);
  assert_text(&text, "    1 | tile[t] = x[t];\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_race_shows_both_lines_and_the_remedy),
      cmocka_unit_test(student_text_cannot_steer_the_terminal),
      cmocka_unit_test(only_handed_in_files_are_quoted),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
