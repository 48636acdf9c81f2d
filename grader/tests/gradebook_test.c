// Gradebooks of released formats.
#include <stdlib.h>
#include <string.h>

#include "common/base/io.h"
#include "common/base/memory.h"
#include "grader/course/gradebook/gradebook.h"
#include "grader/os/files.h"
#include "grader/result/result.h"
#include "grader/tests/class_support.h"

static void restore_format_1(const char *more_sql) {
  run_shell(0, "mkdir out");
  Text sql = {0};
  assert_true(read_file("grader/tests/stored/gradebook-1.sql", SIZE_MAX, &sql));
  text_append(&sql, "%s", more_sql);
  char *path = path_join(scratch_folder(), "out/gradebook.sqlite");
  sqlite3 *database;
  assert_int_equal(sqlite3_open(path, &database), SQLITE_OK);
  assert_int_equal(sqlite3_exec(database, text_string(&sql), NULL, NULL, NULL), SQLITE_OK);
  sqlite3_close(database);
  free(path);
  text_free(&sql);
}

static void test_format_1_is_read(void **state) {
  (void)state;
  restore_format_1("");
  export_json();
  assert_true(number_at(last_json(), "seed") == 7);
  assert_true(number_at(expect_verdict("jroe", "pass"), "points") == 5);
  expect_verdict("apoe", "wrong");
  expect_verdict("twin", "ambiguous");
  expect_verdict("4110", "missing");
  assert_string_equal(text_at(student_called("stranger"), "roster"), "unmatched");
  run_shell(0, "gpulab export out --format canvas");
  expect_within(last_output(), "\"Roe, Jane\",4107,jroe,A,20.00\n");
}

static void test_a_newer_format_is_left_alone(void **state) {
  (void)state;
  restore_format_1("PRAGMA user_version = 99");
  run_shell(3, "cp out/gradebook.sqlite before; gpulab class . --out out");
  expect_within(last_errors(), "newer gpulab");
  run_shell(0, "cmp before out/gradebook.sqlite");
}

// Nothing that was graded is graded again, though the lab and the harness have changed since.
static void test_format_1_goes_on(void **state) {
  (void)state;
  restore_format_1("");
  copy_small_kit(true);
  run_shell(
      0, "mkdir out/feedback; echo edited > out/feedback/jroe.txt; cp out/gradebook.sqlite before");
  expect_grades("1",
                "Müller, Zoë=missing|Poe, Al=0/5|Roe, Jane=5/5|stranger=5/5|Twin, T=ambiguous");
  run_shell(0, "cmp before out/gradebook.sqlite");
  put_file("in/apoe/twice.c", "#include \"twice.h\"\nvoid twice(float *x, float *y, size_t n) {\n"
                              "  for (size_t i = 0; i < n; i++) y[i] = 3 * x[i];\n}\n");
  put_twice("in/zm/twice.c", "");
  run_shell(1, GRADE_CLASS " in --lab 1");
  expect_within(last_output(), "graded in this run: 1.");
  expect_within(last_output(), "earlier version of the lab: 3.");
  expect_within(last_output(), "New grades: 1. No stored grade changed.");
  expect_grades("1", "Poe, Al=0/5|Roe, Jane=5/5|stranger=5/5|Twin, T=ambiguous|Müller, Zoë=0/5");
  run_shell(0, "grep -q edited out/feedback/jroe.txt.earlier && grep -q 5/5 out/feedback/jroe.txt");
}

// The release had dropped the grades that a killed run was to renew, but it kept their results.
static void test_format_1_in_mid_regrade_keeps_its_grades(void **state) {
  (void)state;
  restore_format_1("UPDATE labs SET edition = 'next'");
  expect_grades("1",
                "Müller, Zoë=missing|Poe, Al=0/5|Roe, Jane=5/5|stranger=5/5|Twin, T=ambiguous");
}

static void test_a_doubted_time_of_format_1_is_not_uploaded(void **state) {
  (void)state;
  restore_format_1(
      "UPDATE results SET result = json_set(result, '$.parts.fast.state', 'not measured',"
      " '$.points', 4, '$.max_points', 4) WHERE verdict = 'pass'");
  run_shell(0, "gpulab export out --format canvas");
  expect_not_within(last_output(), "jroe");
  expect_within(last_errors(), "Roe, Jane (4107): left as found, as there is no grade yet");
}

static void test_an_empty_or_damaged_one_is_an_error(void **state) {
  (void)state;
  restore_format_1("");
  begin_class();
  put_copies("right.c=in/a/twice.c|out/gradebook.sqlite=whole");
  const char *damage[] = {"truncate -s 0", "truncate -s 9000", "echo text >",
                          "dd if=/dev/zero bs=4096 seek=2 count=2 conv=notrunc status=none 1<>"};
  for (size_t i = 0; i < COUNT_OF(damage); i++) {
    run_shell(
        0, "cp whole out/gradebook.sqlite; %s out/gradebook.sqlite; cp out/gradebook.sqlite before",
        damage[i]);
    run_shell(3, "gpulab export out");
    expect_within(last_errors(), "cannot use out/gradebook.sqlite");
    run_shell(3, GRADE_CLASS " in");
    run_shell(0, "cmp before out/gradebook.sqlite");
  }
}

static void test_it_cannot_be_rewritten(void **state) {
  (void)state;
  restore_format_1("");
  const char *statements[] = {"DELETE FROM grades", "UPDATE hand_ins SET source = NULL"};
  char *folder = path_join(scratch_folder(), "out");
  for (size_t i = 0; i < COUNT_OF(statements); i++) {
    Gradebook book;
    assert_true(gradebook_open(&book, folder));
    gradebook_run(&book, statements[i], "[]");
    expect_within(text_string(&book.error), "not authorized");
    gradebook_close(&book);
  }
  free(folder);
}

int main(void) {
  const struct CMUnitTest tests[] = {SCRATCH_TEST(test_format_1_is_read),
                                     SCRATCH_TEST(test_a_newer_format_is_left_alone),
                                     SCRATCH_TEST(test_format_1_goes_on),
                                     SCRATCH_TEST(test_format_1_in_mid_regrade_keeps_its_grades),
                                     SCRATCH_TEST(test_a_doubted_time_of_format_1_is_not_uploaded),
                                     SCRATCH_TEST(test_an_empty_or_damaged_one_is_an_error),
                                     SCRATCH_TEST(test_it_cannot_be_rewritten)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
