// No progress is lost: not to a later release, a move, a read-only home or a closed stream.
#include <stdlib.h>

#include "common/base/io.h"
#include "common/base/memory.h"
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
  return history_open(&(Paths){.data = (char *)scratch_folder()}, NULL, error);
}

static void restore(const char *dump_path) {
  Text dump = {0};
  assert_true(read_file(dump_path, SIZE_MAX, &dump));
  run_sql(text_string(&dump));
  text_free(&dump);
}

static void restore_format_1(void) { restore("grader/tests/stored/history-1.sql"); }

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

#define STORED "\"$KIT/grader/tests/stored\""

// It was made in another folder, so this is also a workspace that was renamed before the upgrade.
static void a_released_workspace_opens_whole(void **state) {
  (void)state;
  restore("grader/tests/stored/workspace-history.sql");
  run_shell(0, "mkdir data && mv history.db data && gpulab history --json");
  json_t *released = json_load_file("grader/tests/stored/workspace-history.json", 0, NULL);
  assert_true(json_equal(last_json(), released));
  json_decref(released);
  run_shell(0,
            "cp -R " STORED "/workspace course && cd course && gpulab list 3 4 && gpulab hint 3 && "
            "gpulab report && cat report.html");
  expect_within(last_output(), "pass, 8/8");
  expect_within(last_output(), "wrong, 0/");
  expect_within(last_output(), "hint 3 of 3");
  expect_within(last_output(), "y[i] = a * x[i] + y[i]");
  run_shell(0, "cd course && gpulab grade 3 --backend emulator && gpulab init . && "
               "! diff -rq " STORED "/workspace . | grep -v '^Only in \\.' && gpulab reset 3 && "
               "grep 'a first try' labs/03-saxpy/*.1.bak && gpulab list 4");
  expect_within(last_output(), "saxpy.cu.2.bak");
  expect_within(last_output(), "wrong, 0/");
}

#define IN_TEST_KIT "export GPULAB_KIT=$TEST_KIT; "

static void expect_latest(const char *command, const char *latest) {
  run_shell(0, IN_TEST_KIT "%s gpulab list", command);
  expect_within(last_output(), latest);
}

static void progress_follows_a_workspace(void **state) {
  (void)state;
  hand_in_twice(TWICE_LOOP);
  run_shell(0, IN_TEST_KIT "mkdir old && mv work old/labs && cd old && gpulab grade");
  expect_latest("mv old new; cd new; echo edited >labs/01-twice/twice.c;", "pass, ");
  // From here on, each of the two has progress of its own.
  expect_latest("cp -R new copy; cd new; gpulab grade >/dev/null;", "compile-error, ");
  expect_latest("cd copy;", "pass, ");
  expect_latest("mv new newer; cd newer;", "compile-error, ");
  expect_latest("mkdir -p other/labs/01-twice; cd other;", "not graded yet");
}

// No one can write below a file, not even root.
#define READ_ONLY_HOME                                                                             \
  "env -u GPULAB_DATA -u GPULAB_CACHE -u XDG_DATA_HOME -u XDG_CACHE_HOME HOME=$PWD/file/home "     \
  "TMPDIR=$PWD GPULAB_KIT=kit "

static void a_read_only_home_loses_nothing(void **state) {
  (void)state;
  copy_small_kit(false);
  hand_in_twice(TWICE_LOOP);
  run_shell(0, "touch file; mv work labs; " READ_ONLY_HOME "gpulab grade && " READ_ONLY_HOME
               "gpulab hint 1");
  assert_string_equal(last_errors(), "");
  expect_latest(READ_ONLY_HOME, "pass, ");
  // Once there is a home to write to, it gets each run once.
  run_shell(0, IN_TEST_KIT "gpulab hint 1 | grep -q 'A push' && gpulab history >/dev/null && "
                           "rm labs/.history.db && gpulab history --json");
  assert_int_equal(json_array_size(json_object_get(last_json(), "history")), 1);
}

static void closed_streams_lose_nothing(void **state) {
  (void)state;
  copy_small_kit(false);
  hand_in_twice(TWICE_LOOP);
  const char *closings[] = {"<&-", ">&-", "<&- >&- 2>&-"};
  for (size_t i = 0; i < COUNT_OF(closings); i++) run_shell(0, GRADE_IN_COPY " %s", closings[i]);
  run_shell(0, "{ " GRADE_IN_COPY "; echo $? >status; } | true; exit $(cat status)");
  assert_string_equal(last_errors(), "");
  run_shell(0, "gpulab history --json");
  assert_int_equal(json_array_size(json_object_get(last_json(), "history")), 4);
  run_shell(0, "mv work labs; GPULAB_KIT=kit gpulab watch <&- | head -n 1");
  run_shell(3, "gpulab list >/dev/full");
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
      SCRATCH_TEST(a_released_workspace_opens_whole),
      SCRATCH_TEST(progress_follows_a_workspace),
      SCRATCH_TEST(a_read_only_home_loses_nothing),
      SCRATCH_TEST(closed_streams_lose_nothing),
      SCRATCH_TEST(a_newer_format_is_refused),
      SCRATCH_TEST(another_programs_database_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
