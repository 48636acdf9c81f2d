#include "grader/tests/support.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/io.h"
#include "grader/os/child.h"
#include "grader/os/files.h"
#include "grader/result/result.h"

enum { PATIENCE_SECONDS = 900 };

static char *scratch;
static Text output, errors;
static json_t *parsed;

static void forget_last_command(void) {
  text_free(&output);
  text_free(&errors);
  json_decref(parsed);
  parsed = NULL;
}

int scratch_setup(void **state) {
  (void)state;
  scratch = make_scratch_folder(getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
  return scratch ? 0 : -1;
}

int scratch_teardown(void **state) {
  (void)state;
  forget_last_command();
  remove_tree(scratch);
  free(scratch);
  return 0;
}

const char *scratch_folder(void) { return scratch; }

void put_file(const char *path, const char *format, ...) {
  Text text = {0};
  va_list arguments;
  va_start(arguments, format);
  text_append_list(&text, format, arguments);
  va_end(arguments);
  char *whole_path = path_join(scratch, path), *folder = path_folder(whole_path);
  assert_true(make_folders(folder) && write_file(whole_path, text_string(&text), text.length));
  free(folder);
  free(whole_path);
  text_free(&text);
}

static void add_environment(StringList *environment) {
  char *kit = getcwd(NULL, 0), *self = realpath("/proc/self/exe", NULL), *tests = path_folder(self);
  list_add_format(environment, "PATH=%s/..:%s", tests, getenv("PATH"));
  list_add_format(environment, "KIT=%s", kit);
  list_add_format(environment, "TEST_KIT=%s/grader/tests/kit", kit);
  list_add_format(environment, "GPULAB_CACHE=%s/build/cache", kit);
  list_add_format(environment, "GPULAB_DATA=%s/data", scratch);
  // A sanitizer's usual status of 1 would pass for "the work failed".
  list_add_words(environment,
                 "ASAN_OPTIONS=exitcode=99:protect_shadow_gap=0 UBSAN_OPTIONS=exitcode=99");
  free(tests);
  free(self);
  free(kit);
}

void run_shell(int status, const char *format, ...) {
  Text command = {0};
  va_list arguments;
  va_start(arguments, format);
  text_append_list(&command, format, arguments);
  va_end(arguments);

  ChildOptions options = {.folder = scratch, .fixed_addresses = true};
  list_add_words(&options.arguments, "sh -c");
  list_add_format(&options.arguments, "exec 2>.errors\n%s", text_string(&command));
  add_environment(&options.environment);
  Child child;
  assert_true(child_run(&child, &options, PATIENCE_SECONDS));
  forget_last_command();
  text_append(&output, "%s", text_string(&child.output));
  char *errors_path = path_join(scratch, ".errors");
  read_file(errors_path, SIZE_MAX, &errors);
  free(errors_path);
  if (child.state != CHILD_EXITED || child.code != status)
    fail_msg("%s\nended with %d, not %d:\n%s%s", text_string(&command), child.code, status,
             last_errors(), last_output());
  child_free(&child);
  child_options_free(&options);
  text_free(&command);
}

const char *last_output(void) { return text_string(&output); }
const char *last_errors(void) { return text_string(&errors); }

const json_t *last_json(void) {
  if (!parsed) parsed = json_loads(last_output(), 0, NULL);
  if (!parsed) fail_msg("not JSON:\n%s", last_output());
  return parsed;
}

const json_t *last_result(size_t index) {
  const json_t *result = json_array_get(json_object_get(last_json(), "labs"), index);
  if (!result) fail_msg("no result %zu in:\n%s", index, last_output());
  return result;
}

void expect_within(const char *text, const char *part) {
  if (!strstr(text, part)) fail_msg("no \"%s\" in:\n%s", part, text);
}

void expect_not_within(const char *text, const char *part) {
  if (strstr(text, part)) fail_msg("\"%s\" should not be in:\n%s", part, text);
}

void expect_speedup(const json_t *result) {
  bool awaits_timing = result_awaits_timing(result);
  if (awaits_timing)
    expect_within(text_at(json_object_get(json_object_get(result, "parts"), "fast"), "why"),
                  "busy machine");
  assert_int_equal(number_at(result, "speedup") > 0, !awaits_timing);
}

void copy_small_kit(bool is_timed) {
  // Every user may look in, so that only the sandbox keeps the secrets.
  run_shell(0, "chmod 755 . && mkdir kit && cp -r \"$TEST_KIT/labs\" kit && "
               "ln -s \"$KIT/common\" kit");
  if (!is_timed)
    run_shell(0, "cd kit/labs/01-twice && sed -i '/^fast =/d' lab.ini && "
                 "sed -i 's/.time = time_twice/.full = time_twice/' check.c");
}

void set_time_limit(double seconds) {
  run_shell(0, "sed -i 's/^seconds = .*/seconds = %g/' kit/labs/*/lab.ini", seconds);
}

void hand_in_twice(const char *body) {
  put_file("work/01-twice/twice.c",
           "#include <signal.h>\n#include <string.h>\n#include <unistd.h>\n#include \"twice.h\"\n"
           "void twice(float *x, float *y, size_t n) {\n%s\n}\n", // the body is on line 6
           body);
}
