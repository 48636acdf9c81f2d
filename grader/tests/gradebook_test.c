// Gradebooks of released formats, and rosters as people save them.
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

static void expect_match(const Roster *roster, const char *id, const char *name, const char *whom) {
  size_t person = 0;
  Match match = roster_match(roster, id, name, &person);
  const char *found = match == MATCH_ONE    ? roster->people[person].id
                      : match == MATCH_NONE ? "no one"
                                            : "several";
  if (strcmp(found, whom) != 0)
    fail_msg("%s is %s, not %s, in:\n%s", id, found, whom, roster->text);
}

static void test_rosters_read_alike(void **state) {
  (void)state;
  const char *forms[] = {
      "ID,Name,Login\n17,\"Müller, Zoë\",zm\n18,张伟,zw\n",
      "\xef\xbb\xbfid;NAME;login\r\n17;Müller, Zoë;ZM\r\n;;\r\n18;张伟;zw\r\n",
      "Parallel Computing, autumn\n\nStudent ID\tFirst name\tLast name\tE-mail\n"
      "17\tZoë\tMüller\tzm@example.edu\n\n18\t伟\t张\tzw@example.edu\nTotal\n",
      "sep=;\n Login ; Full Name ; ID \n zm ; Zoë Müller ; 17 \nzw;张 伟;18\nzw;张 伟;18\n-;-;-"};
  for (size_t i = 0; i < COUNT_OF(forms); i++) {
    put_file("roster.csv", "%s", forms[i]);
    char *path = path_join(scratch_folder(), "roster.csv");
    Roster roster;
    Text error = {0};
    if (!roster_read(&roster, path, &error)) fail_msg("%s", text_string(&error));
    assert_int_equal(roster.count, 2);
    const char *folders[] = {"017", "zm", "lab3-zm", "muller_zoe", "Zoe\xcc\x88 Mu\xcc\x88ller"};
    for (size_t j = 0; j < COUNT_OF(folders); j++)
      expect_match(&roster, folders[j], folders[j], "17");
    expect_match(&roster, "participant-17", "张伟", "18");
    expect_match(&roster, "lab-17", "lab-17", "no one");
    roster_free(&roster);
    free(path);
  }
}

static void test_namesakes_are_not_guessed(void **state) {
  (void)state;
  Roster roster;
  Text error = {0};
  assert_true(roster_parse(&roster, "id,name\n1,Li Nan\n2,Lin An\n", &error));
  expect_match(&roster, "linan", "linan", "several");
  expect_match(&roster, "2", "linan", "2");
  roster_free(&roster);
}

static void test_bad_rosters_name_the_cause(void **state) {
  (void)state;
  const char *cases[][2] = {{"id,name\n1,A\n\n1,B\n", "rows 2 and 4 give the id 1"},
                            {"id,name\n1,\"A\n2,B\n", "row 2 opens a quotation"},
                            {"id,name\n", "no students"},
                            {"1,A\n", "no header row"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Roster roster;
    Text error = {0};
    assert_false(roster_parse(&roster, cases[i][0], &error));
    expect_within(text_string(&error), cases[i][1]);
    text_free(&error);
    roster_free(&roster);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(test_format_1_is_read), SCRATCH_TEST(test_a_newer_format_is_left_alone),
      SCRATCH_TEST(test_rosters_read_alike), cmocka_unit_test(test_namesakes_are_not_guessed),
      cmocka_unit_test(test_bad_rosters_name_the_cause)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
