// The build cache gives what a fresh build would, whatever has changed or been damaged.
#include <stdlib.h>

#include "common/base/memory.h"
#include "grader/backend/build/build.h"
#include "grader/backend/cpu.h"
#include "grader/backend/emulator.h"
#include "grader/backend/gpu.h"
#include "grader/os/files.h"
#include "grader/os/tool.h"
#include "grader/tests/support.h"

static const char *const VARIABLES[] = {"CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH",
                                        "NVCC_APPEND_FLAGS"};
static char *usual_path;

static void set_to_folder(const char *variable, const char *folder) {
  char *path = path_join(scratch_folder(), folder);
  setenv(variable, path, 1);
  free(path);
}

// Puts a gcc on PATH that notes each compile or link in ./runs, and then does `afterwards`.
static void wrap_gcc(const char *flags, const char *afterwards) {
  put_file("spy/gcc",
           "#!/bin/sh\nPATH=${PATH#*:}\ncase $* in *' -o '*) ;; *) exec gcc \"$@\" ;; esac\n"
           "gcc %s \"$@\" || exit\ncd '%s' && echo >>runs\n%s\n",
           flags, scratch_folder(), afterwards);
  run_shell(0, "chmod +x spy/gcc");
}

static int setup(void **state) {
  if (scratch_setup(state) != 0) return -1;
  usual_path = copy_string(getenv("PATH"));
  char *path = format_string("%s/spy:%s", scratch_folder(), usual_path);
  setenv("PATH", path, 1);
  free(path);
  run_shell(0, "mkdir cache");
  wrap_gcc("", "");
  return 0;
}

static int teardown(void **state) {
  setenv("PATH", usual_path, 1);
  free(usual_path);
  for (size_t i = 0; i < COUNT_OF(VARIABLES); i++) unsetenv(VARIABLES[i]);
  return scratch_teardown(state);
}

static void put_main(const char *name, const char *head) {
  put_file(name, "%s\n#include <stdio.h>\nint main(void) { printf(\"%%d\", VALUE); }\n", head);
}

// Builds with near/ and far/ on the include path, and returns how often gcc ran.
static size_t expect_program(const char *source, const char *link_flags, const char *expected) {
  run_shell(0, ": >runs; sleep 0.02"); // a file saved in the build's own clock tick is not trusted
  char *top = copy_string(scratch_folder()), *cache = path_join(top, "cache");
  char *kit = realpath(".", NULL);
  Paths paths = {.kit = kit, .programs = top, .cache = cache};
  Toolchain toolchain = toolchain_find(&paths);
  bool is_cuda = ends_with(source, ".cu");
  Build build = {.target = is_cuda ? &TARGET_GPU : &TARGET_CPU, .capability = EMULATED_CAPABILITY};
  list_add_format(&build.sources, "%s/%s", top, source);
  list_add_format(&build.flags, "-I%s/near", top);
  list_add_format(&build.flags, "-I%s/far", top);
  list_add_words(&build.link_flags, link_flags);
  build_all(&paths, &toolchain, (Build *[]){&build}, 1);
  assert_string_equal(text_string(&build.log), "");
  Text output = {0};
  assert_true(run_for_output((const char *[]){build.program, NULL}, &output));
  assert_string_equal(text_string(&output), expected);
  text_free(&output);
  build_free(&build);
  toolchain_free(&toolchain);
  free(kit);
  free(cache);
  free(top);
  run_shell(0, "wc -l <runs");
  return strtoul(last_output(), NULL, 10);
}

static size_t expect_prints(const char *expected) {
  return expect_program("src/main.c", "", expected);
}

static void files_that_do_not_matter_cost_no_build(void **state) {
  (void)state;
  put_main("src/main.c", "#include \"value.h\"");
  put_file("far/value.h", "#define VALUE 1\n");
  assert_int_equal(expect_prints("1"), 2);
  run_shell(0, "mkdir near; touch src/notes.txt near/other.h far/value.h src/main.c");
  assert_int_equal(expect_prints("1"), 0);
}

static void a_new_header_hides_an_old_one_wherever_it_is(void **state) {
  (void)state;
  set_to_folder("CPATH", "named");
  set_to_folder("C_INCLUDE_PATH", "last");
  put_main("src/main.c", "#include \"deep/er/value.h\"");
  const char *folders[] = {"last", "named", "far", "near", "src"};
  for (size_t i = 0; i < COUNT_OF(folders); i++) {
    char *header = path_join(folders[i], "deep/er/value.h"), *value = format_string("%zu", i);
    put_file(header, "#define VALUE %s\n", value);
    expect_prints(value);
    free(value);
    free(header);
  }
}

static void so_it_does_however_it_was_asked_for(void **state) {
  (void)state;
  put_main("src/a/main.c", "#include <ctype.h>\n#include \"outer.h\"\n#include \"../up.h\"\n"
                           "#if __has_include(<maybe.h>)\n#define MAYBE 1\n#else\n#define MAYBE 0\n"
                           "#endif\n#ifndef OWN\n#define OWN 0\n#endif\n"
                           "#define VALUE 10000 + 1000 * INNER + 100 * UP + 10 * MAYBE + OWN");
  put_file("far/outer.h", "#include \"inner.h\"\n");
  put_file("near/inner.h", "#define INNER 0\n");
  put_file("up.h", "#define UP 0\n");
  expect_program("src/a/main.c", "", "10000");
  const char *steps[][3] = {{"far/inner.h", "#define INNER 1", "11000"},
                            {"src/up.h", "#define UP 1", "11100"},
                            {"far/maybe.h", "", "11110"},
                            {"far/ctype.h", "#define OWN 1", "11111"}};
  for (size_t i = 0; i < COUNT_OF(steps); i++) {
    put_file(steps[i][0], "%s\n", steps[i][1]);
    expect_program("src/a/main.c", "", steps[i][2]);
  }
}

static void nvcc_sees_new_headers_and_flags_too(void **state) {
  (void)state;
  put_main("src/main.cu", "#include \"value.h\"");
  put_file("far/value.h", "#define VALUE 1\n");
  expect_program("src/main.cu", "", "1");
  put_file("near/value.h", "#ifndef VALUE\n#define VALUE 2\n#endif\n");
  expect_program("src/main.cu", "", "2");
  setenv("NVCC_APPEND_FLAGS", "-DVALUE=3", 1);
  expect_program("src/main.cu", "", "3");
  assert_int_equal(expect_program("src/main.cu", "", "3"), 0);
}

static void a_changed_variable_or_compiler_builds_again(void **state) {
  (void)state;
  put_main("src/main.c", "#include <value.h>");
  put_file("one/value.h", "#define VALUE 1\n");
  put_file("two/value.h", "#ifndef VALUE\n#define VALUE 2\n#endif\n");
  set_to_folder("C_INCLUDE_PATH", "one");
  expect_prints("1");
  set_to_folder("C_INCLUDE_PATH", "two");
  expect_prints("2");
  wrap_gcc("-DVALUE=3", "");
  expect_prints("3");
  wrap_gcc("-DVALUE=4", "");
  expect_prints("4");
}

static void put_library(const char *folder, int value) {
  run_shell(0,
            "mkdir -p %s && cd %s && echo 'int value(void) { return %d; }' | gcc -c -xc - -ov.o && "
            "ar rc libvalue.a v.o",
            folder, folder, value);
}

static void a_changed_or_hidden_library_is_linked_again(void **state) {
  (void)state;
  put_main("src/main.c", "int value(void);\n#define VALUE value()");
  char *folders = format_string("%1$s/first:%1$s/second:%1$s/third", scratch_folder());
  setenv("LIBRARY_PATH", folders, 1);
  free(folders);
  run_shell(0, "mkdir second");
  const char *changed[] = {"third", "third", "second", "first"};
  for (int i = 0; i < (int)COUNT_OF(changed); i++) {
    put_library(changed[i], i);
    expect_program("src/main.c", "-lvalue", (char[]){(char)('0' + i), '\0'});
  }
  assert_int_equal(expect_program("src/main.c", "-lvalue", "3"), 0);
}

static void a_save_during_the_build_is_not_taken_as_built(void **state) {
  (void)state;
  put_main("src/main.c", "#include \"value.h\"");
  wrap_gcc("", "[ ! -e save ] || { sh save; rm save; }");
  const char *saved[] = {"far/value.h", "src/value.h"};
  for (size_t i = 0; i < COUNT_OF(saved); i++) {
    put_file("far/value.h", "#define VALUE 1\n");
    put_file("save", "echo '#define VALUE 2' >%s\n", saved[i]);
    expect_prints("1");
    expect_prints("2");
  }
  put_file("far/value.h", "#define VALUE 3\n");
  put_file("src/value.h", "#define VALUE 4\n");
  put_file("save", "rm src/value.h\n");
  expect_prints("4");
  expect_prints("3");
}

static void code_that_takes_in_a_binary_file_is_always_built(void **state) {
  (void)state;
  char *head = format_string("__asm__(\".data; byte: .incbin \\\"%s/byte\\\"; .text\");\n"
                             "extern char byte;\n#define VALUE byte",
                             scratch_folder());
  put_main("src/main.c", head);
  free(head);
  put_file("byte", "A");
  expect_prints("65");
  put_file("byte", "B");
  expect_prints("66");
}

static void damage_to_any_file_heals(void **state) {
  (void)state;
  put_main("src/main.c", "#define VALUE 7");
  expect_prints("7");
  const char *harms[] = {": >$f", "truncate -s -9 $f", "chmod -x $f", "rm $f; mkdir $f",
                         "printf x | dd of=$f bs=1 seek=70 conv=notrunc"};
  const char *victims[] = {"*.entry", "*.o", "*[0-9a-f]"};
  for (size_t i = 0; i < COUNT_OF(harms); i++)
    for (size_t j = 0; j < COUNT_OF(victims); j++) {
      run_shell(0, "for f in cache/%s; do test -e $f && { %s; } || exit; done", victims[j],
                harms[i]);
      expect_prints("7");
    }
  assert_int_equal(expect_prints("7"), 0);
}

static void a_grade_survives_a_ruined_cache(void **state) {
  (void)state;
  copy_small_kit(false);
  hand_in_twice(TWICE_LOOP);
  run_shell(0, "export GPULAB_CACHE=cache; " GRADE_IN_COPY " && "
               "for f in cache/*; do rm -r $f; echo ruined >$f; done && " GRADE_IN_COPY);
}

static void doctor_is_not_ready_without_a_cache_that_works(void **state) {
  (void)state;
  run_shell(3, "trap '' XFSZ; ulimit -f 100; GPULAB_CACHE=cache gpulab doctor");
  expect_within(last_output(), "FAIL  cache      cannot write to");
}

#define CACHE_TEST(test) cmocka_unit_test_setup_teardown(test, setup, teardown)

int main(void) {
  const struct CMUnitTest tests[] = {
      CACHE_TEST(files_that_do_not_matter_cost_no_build),
      CACHE_TEST(a_new_header_hides_an_old_one_wherever_it_is),
      CACHE_TEST(so_it_does_however_it_was_asked_for),
      CACHE_TEST(nvcc_sees_new_headers_and_flags_too),
      CACHE_TEST(a_changed_variable_or_compiler_builds_again),
      CACHE_TEST(a_changed_or_hidden_library_is_linked_again),
      CACHE_TEST(a_save_during_the_build_is_not_taken_as_built),
      CACHE_TEST(code_that_takes_in_a_binary_file_is_always_built),
      CACHE_TEST(damage_to_any_file_heals),
      CACHE_TEST(a_grade_survives_a_ruined_cache),
      CACHE_TEST(doctor_is_not_ready_without_a_cache_that_works),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
