// An instructor's own labs: where they live, what they can say, and their author's mistakes.
#include <math.h>

#include "common/base/memory.h"
#include "grader/judge/trial/narrow_floats.h"
#include "grader/result/result.h"
#include "grader/tests/support.h"

#define OWN_LABS "export GPULAB_LABS=$PWD/own; "
#define GRADE OWN_LABS "gpulab grade 50 --from own/solutions --backend emulator"
#define LAB "own/labs/50-mine/"

static void make_lab(void) { run_shell(0, "mkdir own; " OWN_LABS "gpulab new-lab mine"); }

static void a_new_lab_is_short_and_verifies_with_warnings(void **state) {
  (void)state;
  make_lab();
  run_shell(0, "test $(find own -type f -exec cat {} + | wc -l) -lt 80");
  run_shell(0, OWN_LABS "gpulab verify mine && gpulab new-lab next");
  expect_within(last_output(), "has no mistakes/");
  expect_within(last_output(), "labs/51-next");
}

static void an_installed_kit_gets_no_new_lab(void **state) {
  (void)state;
  copy_small_kit(false);
  run_shell(2, "touch kit/.installed; GPULAB_KIT=kit gpulab new-lab mine");
  expect_within(last_errors(), "GPULAB_LABS");
  run_shell(3, "GPULAB_LABS=nowhere gpulab list");
  expect_within(last_errors(), "GPULAB_LABS: there is no folder nowhere");
}

static void a_number_means_the_workspaces_lab_or_is_refused(void **state) {
  (void)state;
  make_lab();
  run_shell(2, "mv " LAB " own/labs/03-mine; " OWN_LABS "gpulab hint 3");
  expect_within(last_errors(), "could mean 03-mine or 03-saxpy");
  run_shell(0, "mkdir -p labs/03-mine; " OWN_LABS "gpulab list 3");
  expect_within(last_output(), "03-mine");
  expect_not_within(last_output(), "03-saxpy");
  run_shell(3, "mv own/labs/03-mine own/labs/03-saxpy; " OWN_LABS "gpulab list");
  expect_within(last_errors(), "have the same name");
}

static void an_authors_mistake_is_never_a_students_grade(void **state) {
  (void)state;
  const char *cases[][3] = {
      {"check.c", "s/size_argument(n)/real_argument(n)/", "takes an integer at position 2"},
      {"check.c", "s/buffer_argument(x)/integer_argument(1)/", "takes a buffer at position 0"},
      {"check.c", "s/OUTPUT, FLOAT32/OUTPUT, INT32/", "its own type of element at position 1"},
      {"check.c", "s/return (Expected)/if (index == 9000) __builtin_trap(); &/", "check.c:4 ("},
      {"mine.h", "s/ARRAY(float, 1)/ARRAY(double, 1)/", "incompatible pointer type"},
      {"mine.h", "s/^LAB_FUNCTION/using Real = float; &/", "could not build this lab"},
      {"mine.h", "s/int n)/int class)/", "could not build this lab"},
      {"lab.ini", "/^header/a libraries = cubals", "libraries must be some of"},
      {"lab.ini", "/^header/a flags = --no-such-flag", "could not build this lab"},
      {"lab.ini", "$a [task other]\\npoints = 10", "lab.ini has a task that check.c lacks"},
      {"lab.ini", "$a [task mine]\\npoints = 9", "must add up to"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    run_shell(0, "rm -rf own");
    make_lab();
    run_shell(3, "sed -i '%s' " LAB "%s; exec 2>&1; " GRADE, cases[i][1], cases[i][0]);
    expect_within(last_output(), cases[i][2]);
  }
}

static void every_kind_of_element_is_judged_exactly(void **state) {
  (void)state;
  // The type in CUDA and in check.h, the largest input, a wrong result, and the message.
  const char *cases[][5] = {
      {"signed char", "INT8", "100", "-x[i]", "y[0]: expected 100, got -100"},
      {"unsigned short", "UINT16", "65535", "x[i] - 1", "expected 65535, got 65534"},
      {"long long", "INT64", "INT64_MAX", "x[i] - 1", "got 9223372036854775806"},
      {"__half", "FLOAT16", "2047", "x[i] + __half(2)", "expected 2047, got 2048"},
      {"__nv_bfloat16", "BFLOAT16", "255", "-x[i]", "expected 255, got -255"}};
  make_lab();
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    put_file(LAB "mine.h",
             "#include \"gpulab.h\"\n#include \"gpulab_types.h\"\ntypedef %s T;\n"
             "LAB_FUNCTION void mine(const T *x, T *y, int spoils);\n"
             "#ifdef GPULAB_HARNESS\nENTRY(mine, ARRAY(T, 0), ARRAY(T, 1), INT(2))\n#endif\n",
             cases[i][0]);
    put_file(
        LAB "check.c",
        "#include \"common/check/check.h\"\nstatic void run(Trial *t) {\n"
        "for (int spoils = 0; spoils < 2 && case_begin(t, \"spoils = %%d\", spoils); spoils++) {\n"
        "Buffer *x = case_buffer(t, \"x\", INPUT, %s, 3, ON_DEVICE);\n"
        "Buffer *y = case_buffer(t, \"y\", OUTPUT, x->type, 3, ON_DEVICE);\n"
        "fill_integers(t, x, %s, %s);\n"
        "if (CALL(t, \"mine\", buffer_argument(x), buffer_argument(y), integer_argument(spoils)))\n"
        "expect_equal(t, y, x->before);\n}}\n"
        "const LabCheck LAB_CHECK = {.tasks = {{\"mine\", run}}};\n",
        cases[i][1], cases[i][2], cases[i][2]);
    put_file("own/solutions/50-mine/mine.cu",
             "#include \"mine.h\"\n__global__ void k(const T *x, T *y, int spoils) {\n"
             "int i = threadIdx.x; y[i] = spoils ? (T)(%s) : x[i]; }\n"
             "void mine(const T *x, T *y, int spoils) { k<<<1, 3>>>(x, y, spoils); }\n",
             cases[i][3]);
    run_shell(1, GRADE);
    expect_within(last_output(), "first with spoils = 1");
    expect_within(last_output(), cases[i][4]);
  }
}

static void floats_of_16_bits_round_to_the_nearest_even(void **state) {
  (void)state;
  assert_true(narrow_float_value(0x7bff, HALF_FRACTION_BITS) == 65504);
  assert_true(narrow_float_value(1, HALF_FRACTION_BITS) == 0x1p-24);
  assert_true(narrow_float_value(0xc049, BFLOAT_FRACTION_BITS) == -3.140625);
  const int kinds[] = {HALF_FRACTION_BITS, BFLOAT_FRACTION_BITS};
  for (const int *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++)
    for (uint16_t bits = 0; isfinite(narrow_float_value(bits, *kind)); bits++) {
      double value = narrow_float_value(bits, *kind), next = narrow_float_value(bits + 1, *kind);
      assert_int_equal(narrow_float_bits(-value, *kind), bits | 0x8000);
      assert_int_equal(narrow_float_bits((value + next) / 2, *kind), bits + bits % 2);
    }
}

static void an_update_corrects_what_was_given_and_keeps_all_work(void **state) {
  (void)state;
  make_lab();
  run_shell(0, OWN_LABS "gpulab new-lab worked-on && gpulab init home && gpulab new-lab late && "
                        "echo '// my work' >>home/labs/51-worked-on/worked_on.cu && "
                        "echo 'my notes' >>home/labs/51-worked-on/README.md && "
                        "for f in own/labs/5[01]*/*.[mch][du] " LAB
                        "mine.h; do echo '// mended' >>$f; done");
  run_shell(1, OWN_LABS "cd home; rm -r labs/[01]*; gpulab grade --backend emulator");
  expect_within(last_errors(), "`gpulab update` adds");
  expect_not_within(last_output(), "52-late");
  run_shell(0, OWN_LABS
            "gpulab update home && cd home/labs && test -f 52-late/late.cu && "
            "for f in 50-mine/*; do cmp $f ../../own/labs/$f || exit; done && cd 51-worked-on && "
            "grep -q 'my work' worked_on.cu && grep -q 'my notes' README.md && "
            "grep -q mended worked_on.cu.1.new && grep -q mended README.md.1.new");
  expect_within(last_output(), "Updated home/labs/50-mine/mine.cu.");
  run_shell(0, OWN_LABS "cd home/labs/50-mine; gpulab update");
  assert_string_equal(last_output(), "Added 0 files to ../...\n");
  run_shell(2, OWN_LABS "gpulab update own");
}

static void an_update_of_an_old_workspace_loses_nothing(void **state) {
  (void)state;
  run_shell(
      0,
      "cp -R \"$KIT/grader/tests/stored/workspace\" home && cp -R home before && "
      "gpulab update home && cmp home/labs/03-saxpy/saxpy.h \"$KIT/labs/03-saxpy/saxpy.h\" && "
      "cd before && find . -type f | while read -r f; do "
      "cmp -s $f ../home/$f || { test ${f%%.cu} = $f && cmp $f ../home/$f.1.bak; } || exit; done");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(a_new_lab_is_short_and_verifies_with_warnings),
      SCRATCH_TEST(an_installed_kit_gets_no_new_lab),
      SCRATCH_TEST(a_number_means_the_workspaces_lab_or_is_refused),
      SCRATCH_TEST(an_authors_mistake_is_never_a_students_grade),
      SCRATCH_TEST(every_kind_of_element_is_judged_exactly),
      cmocka_unit_test(floats_of_16_bits_round_to_the_nearest_even),
      SCRATCH_TEST(an_update_corrects_what_was_given_and_keeps_all_work),
      SCRATCH_TEST(an_update_of_an_old_workspace_loses_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
