// What a release has stored must open, whole, in every later one.
#include <stdlib.h>

#include "common/base/io.h"
#include "grader/os/files.h"
#include "grader/result/history/history.h"
#include "grader/result/result.h"
#include "grader/tests/support.h"

static void run_sql(const char *sql) {
  char *path = path_join(scratch_folder(), "history.db");
  sqlite3 *database;
  assert_int_equal(sqlite3_open(path, &database), SQLITE_OK);
  assert_int_equal(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
  sqlite3_close(database);
  free(path);
}

static sqlite3 *open_history(Text *error) {
  return history_open(&(Paths){.data = (char *)scratch_folder()}, error);
}

static void restore_format_1(void) {
  Text dump = {0};
  assert_true(read_file("grader/tests/stored/history-1.sql", SIZE_MAX, &dump));
  run_sql(text_string(&dump));
  text_free(&dump);
}

static void format_1_opens(void **state) {
  (void)state;
  restore_format_1();
  Text error = {0};
  sqlite3 *history = open_history(&error);
  assert_non_null(history);
  json_t *rows = history_rows(history, &error);
  assert_int_equal(json_array_size(rows), 2);
  assert_string_equal(text_at(json_array_get(rows, 0), "verdict"), "wrong");
  assert_true(number_at(json_array_get(rows, 1), "points") == 8);
  assert_true(number_at(json_array_get(rows, 1), "seed") == 2);
  int hints = 0;
  assert_true(history_hints_seen(history, "03-saxpy", &hints, &error));
  assert_int_equal(hints, 1);
  json_decref(rows);
  sqlite3_close(history);
}

static void expect_refusal(const char *says) {
  Text error = {0};
  assert_null(open_history(&error));
  expect_within(text_string(&error), says);
  text_free(&error);
}

static void a_newer_format_is_refused(void **state) {
  (void)state;
  restore_format_1();
  run_sql("PRAGMA user_version = 1000");
  expect_refusal("from a newer gpulab");
}

static void another_programs_database_is_refused(void **state) {
  (void)state;
  run_sql("CREATE TABLE recipes (name)");
  expect_refusal("some other kind");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(format_1_opens),
      SCRATCH_TEST(a_newer_format_is_refused),
      SCRATCH_TEST(another_programs_database_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
