// lab.ini and other text, as people save them.
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/lab/lab_ini.h"
#include "grader/os/user_text.h"
#include "grader/tests/support.h"

#define LEAST                                                                                      \
  "[lab]\ntitle = T\nfiles = a.cu\nheader = a.h\n[hints]\n1 = a\n2 = b\n3 = c\n[points]\ncorrect " \
  "= 1\n"

static void untidy_settings_read_as_tidy_ones(void **state) {
  (void)state;
  put_file("lab.ini",
           "\xef\xbb\xbf; a title\r\n\r\n[ LAB ]\r\n  Title=\xc2\xa0\"Sum\" # checked\r\n  FILES = "
           "a.cu, b.h\r\nheader : "
           "a.h\r\n"
           "[Points]\r\ncorrect = 2,5 ; why not\r\nefficient=1\r\n"
           "[Budget Memory]\r\ncounter = Global_Sectors\r\nmost = 0,125\r\nper = element\r\n"
           "[hints]\r\n1 = first\r\n  i = more\r\n2 = b\r\n3 = c");
  Lab lab;
  Text error = {0};
  if (!lab_load(&lab, ".", scratch_folder(), &error)) fail_msg("%s", text_string(&error));
  assert_string_equal(lab.title, "Sum");
  assert_int_equal(lab.files.count, 2);
  assert_true(lab.is_cuda && lab.points[PART_CORRECT] == 2.5);
  assert_true(lab.budgets[0].counter == COUNTER_GLOBAL_SECTORS && lab.budgets[0].most == 0.125);
  assert_string_equal(lab.hints[0], "first i = more");
  lab_free(&lab);
}

static void expect_refusal(const char *says) {
  Lab lab;
  Text error = {0};
  assert_false(lab_load(&lab, ".", scratch_folder(), &error));
  expect_within(text_string(&error), says);
  text_free(&error);
  lab_free(&lab);
}

static void bad_settings_are_refused_by_line_and_cause(void **state) {
  (void)state;
  expect_refusal("lab.ini: No such file");
  const char *cases[][2] = {
      {"safe = two", "lab.ini:11: safe must be a number"},
      {"safe = -1", "must be a number"},
      {"safe = nan", "must be a number"},
      {"correct = 2", "lab.ini:11: correct is set twice"},
      {"speed = 2", "[points] has no key \"speed\""},
      {"just words", "lab.ini:11: expected [section] or key = value"},
      {"  more", "correct takes one line"},
      {"efficient = 1", "need at least one [budget NAME]"},
      {"fast = 1", "need [fast] from and full"},
      {"[budget b]\ncounter = speed", "must be a counter"},
      {"[budget b]\ncounter = flops\nfigure = time", "a counter or a figure, not both"},
      {"[budget b]\nmost = 1", "needs counter, most and per"},
      {"[limits]\nmemory_mib = 2,048", "must be a number"},
      {"[lab]\nneeds_kernels = maybe", "yes or no"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    put_file("lab.ini", LEAST "%s\n", cases[i][0]);
    expect_refusal(cases[i][1]);
  }
  put_file("lab.ini", LEAST "; %0300d\n", 0);
  expect_refusal("lab.ini:11: a line may have");
  put_file("lab.ini", "[lab]\nfiles = ../../solutions/a.cu\n");
  expect_refusal("plain file names");
}

static void expect_decoded(const char *bytes, size_t count, const char *wanted) {
  Text text = {0};
  assert_true(decode_user_text(bytes, count, &text));
  assert_string_equal(text_string(&text), wanted);
  text_free(&text);
}

static void expect_no_backslash(const char *bytes) {
  Text text = {0};
  assert_true(decode_user_text(bytes, strlen(bytes), &text));
  assert_non_null(strstr(text_string(&text), "the sum of the two"));
  assert_null(strchr(text_string(&text), '\\'));
  text_free(&text);
}

static void text_is_decoded_from_common_encodings(void **state) {
  (void)state;
  expect_decoded("", 0, "");
  expect_decoded("a\r\nb\rc\r\r\n\x1a", 10, "a\nb\nc\n");
  expect_decoded("\xff\xfe"
                 "a\0\xe9\0\r\0\n\0",
                 10, "a\xc3\xa9\n");
  expect_decoded("\xfe\xff\0a", 4, "a");
  expect_decoded("a\0b\0", 4, "ab");
  expect_decoded("caf\xe9\n", 5, "caf\xc3\xa9\n");
  expect_decoded("J\xfcrgen M\xfcller", 13, "Jürgen Müller");
  expect_decoded("// \xd5\xe2\xca\xc7\xd2\xbb\xb8\xf6\xd6\xd0\xb9\xfa\xc8\xcb\xb5\xc4"
                 "\xb4\xf3\xd1\xa7\xcd\xf5\xab\x68",
                 27, "// 这是一个中国人的大学王玥");
  // In GBK this character ends in a backslash, which would change the program.
  expect_no_backslash("// the sum of the two \x81\x5c\r\nint x;");
  expect_no_backslash("puts(\"the sum of the two \x81\x5c\");");
  expect_decoded("puts(\"the caf\xe9\\n\");", 19, "puts(\"the café\\n\");");
  Text text = {0};
  assert_false(decode_user_text("\x7f"
                                "ELF\2\1\0\0",
                                8, &text));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(untidy_settings_read_as_tidy_ones),
      SCRATCH_TEST(bad_settings_are_refused_by_line_and_cause),
      SCRATCH_TEST(text_is_decoded_from_common_encodings),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
