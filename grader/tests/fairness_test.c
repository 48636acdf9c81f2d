// Right work is not punished for its form, and host work is told from kernels' by its values.
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/result/result.h"
#include "grader/tests/support.h"

#define GRADE_SQUARES "GPULAB_KIT=kit gpulab grade --from work --backend emulator --json"

// A CUDA lab that grades in a moment, with its arrays on the device or on the host.
static void make_lab(const char *location) {
  run_shell(0, "mkdir -p kit; ln -sfn \"$KIT/common\" kit/common");
  put_file("kit/labs/01-squares/lab.ini", "[lab]\ntitle = Squares\nfiles = squares.cu\n"
                                          "header = squares.h\n[points]\ncorrect = 2\nsafe = 2\n"
                                          "[limits]\nseconds = 1\n");
  put_file("kit/labs/01-squares/squares.h",
           "#pragma once\n#include \"gpulab.h\"\n"
           "LAB_FUNCTION void squares(const float *x, float *y, int n);\n"
           "#ifdef GPULAB_HARNESS\nENTRY(squares, POINTER(0), POINTER(1), INT(2))\n#endif\n");
  put_file("kit/labs/01-squares/check.c",
           "#include \"common/check/check.h\"\n"
           "static Expected square(size_t i, const void *context) {\n"
           "  double x = ((const float *)context)[i];\n  return (Expected){x * x, 1e-6};\n}\n"
           "static void one_case(Trial *trial, size_t n) {\n"
           "  if (!case_begin(trial, \"n = %%zu\", n)) return;\n"
           "  Buffer *x = case_buffer(trial, \"x\", INPUT, FLOAT32, n, %s);\n"
           "  Buffer *y = case_buffer(trial, \"y\", OUTPUT, FLOAT32, n, x->location);\n"
           "  fill_reals(trial, x, 1, 2);\n"
           "  if (CALL(trial, \"squares\", buffer_argument(x), buffer_argument(y), "
           "size_argument(n)))\n    expect_each(trial, y, square, x->before);\n}\n"
           "static void small(Trial *t) { one_case(t, 0), one_case(t, 50), one_case(t, 5000); }\n"
           "static void large(Trial *t) { one_case(t, 20000); }\n"
           "const LabCheck LAB_CHECK = {.tasks = {{\"squares\", small, large}}};\n",
           location);
}

#define KERNELS                                                                                    \
  "template <typename T, typename F> __global__ void map(const T *x, T *y, int n, F f) {\n"        \
  "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n  if (i < n) y[i] = f(x[i]);\n}\n"            \
  "#define MAP(T, x, y, value) "                                                                   \
  "map<<<(n + 255) / 256, 256>>>(x, y, n, [] __device__(T v) { return value; })\n"
#define SQUARE "if (n > 0) MAP(float, x, y, v * v);"

static void hand_in(const char *body) {
  put_file("work/01-squares/squares.cu",
           "#include \"squares.h\"\n" KERNELS "void squares(const float *x, float *y, int n) {\n"
           "%s\n}\n",
           body);
}

// `m` is managed memory for n floats, and `d` for n doubles.
static void hand_in_managed(const char *body) {
  char *whole = format_string("if (n == 0) return;\nfloat *m; double *d;\n"
                              "cudaMallocManaged(&m, 4 * n); cudaMallocManaged(&d, 8 * n);\n"
                              "#define EACH cudaDeviceSynchronize(); for (int i = 0; i < n; i++)\n"
                              "%s\ncudaFree(m); cudaFree(d);",
                              body);
  hand_in(whole);
  free(whole);
}

static void expect_grade(const char *verdict, double points, const char *says) {
  run_shell(strcmp(verdict, "pass") != 0, GRADE_SQUARES);
  assert_string_equal(text_at(last_result(0), "verdict"), verdict);
  assert_true(number_at(last_result(0), "points") == points);
  if (says)
    expect_within(last_output(), says);
  else
    assert_int_equal(json_array_size(json_object_get(last_result(0), "review")), 0);
}

static void a_main_a_lambda_and_own_headers_are_right_work(void **state) {
  (void)state;
  make_lab("ON_DEVICE");
  put_file("work/01-squares/mine/all.cuh", "#include \"../kernels.cuh\"\n");
  put_file("work/01-squares/kernels.cuh", "%s", KERNELS);
  put_file("work/01-squares/squares.cu",
           "#include \"squares.h\"\n#include \"mine/all.cuh\"\n"
           "void squares(const float *x, float *y, int n) { " SQUARE " }\n"
           "int main() { abort(); }\n");
  run_shell(0, "(echo '// My name'; cat kit/labs/*/squares.h) >work/01-squares/squares.h");
  expect_grade("pass", 4, NULL);
  expect_not_within(last_output(), "was not used");
  run_shell(0, "echo '#error' >>work/01-squares/squares.h");
  expect_grade("pass", 4, "Your copy of squares.h differs from the kit's, and was not used");
  run_shell(0, "GPULAB_KIT=kit gpulab grade --submission work --no-sandbox --backend emulator");
  expect_within(last_output(), "Your copy of squares.h differs");
}

static void checking_an_error_scores_as_ignoring_it_does(void **state) {
  (void)state;
  make_lab("ON_DEVICE");
  hand_in("MAP(float, x, y, v * v);");
  expect_grade("unsafe", 2, "The first finding is: api-error, at line 8");
  hand_in("MAP(float, x, y, v * v); if (cudaGetLastError()) exit(1);");
  expect_grade("unsafe", 2, "your code rightly stopped");
  hand_in("MAP(float, x, y, v); CUDA_CHECK(cudaGetLastError());");
  expect_grade("cuda-error", 0, "only once its results are right");
}

static void results_must_arise_in_kernels(void **state) {
  (void)state;
  make_lab("ON_HOST");
  hand_in_managed("EACH m[i] = x[i] * x[i]; MAP(float, m, m, v + 0); EACH y[i] = m[i];");
  expect_grade("wrong", 0, "kernels only passed them through");
  hand_in_managed("EACH m[i] = x[i]; MAP(float, m, m, v * 3); EACH y[i] = x[i] * x[i];");
  expect_grade("wrong", 0, "no kernel wrote them");
  hand_in_managed("EACH m[i] = -x[i] * x[i]; MAP(float, m, m, -v); EACH y[i] = m[i];");
  expect_grade("pass", 4, "the host gave the kernels many values of its own making");
  hand_in_managed("EACH d[i] = x[i]; MAP(double, d, d, v * v); EACH y[i] = d[i];");
  run_shell(0, GRADE_SQUARES);
}

static void results_may_travel_by_way_of_the_host(void **state) {
  (void)state;
  make_lab("ON_DEVICE");
  hand_in_managed("MAP(float, x, m, v * v); float *h = new float[n]; EACH h[i] = m[i];"
                  "cudaMemcpy(y, h, 4 * n, cudaMemcpyHostToDevice); delete[] h;");
  expect_grade("pass", 4, "the host fetched at least half");
}

static void a_large_case_fails_wrong_work_but_not_slow_work(void **state) {
  (void)state;
  make_lab("ON_DEVICE");
  hand_in("n = min(n, 10000);" SQUARE);
  expect_grade("wrong", 0, "Smaller cases pass");
  hand_in("while (n > 10000) MAP(float, x, y, v);" SQUARE);
  expect_grade("pass", 4, "squares was too slow to be checked with n = 20000");
}

static void an_overrun_that_the_optimizer_hides_is_unsafe(void **state) {
  (void)state;
  make_lab("ON_DEVICE");
  put_file("work/01-squares/squares.cu",
           "#include \"squares.h\"\n__global__ void square(const float *x, float *y) {\n"
           "  float own[2][2];\n  for (int k = 0; k <= 2; k++) own[k][0] = x[blockIdx.x];\n"
           "  y[blockIdx.x] = own[0][0] * own[1][0];\n}\n"
           "void squares(const float *x, float *y, int n) { if (n) square<<<n, 1>>>(x, y); }\n");
  run_shell(1, GRADE_SQUARES);
  expect_within(last_output(), "writes own[2][0], but own has 2 by 2 elements");
}

static void openmp_races_are_found_in_every_sandbox(void **state) {
  (void)state;
  hand_in_twice("static int calls;\n#pragma omp parallel num_threads(2)\ncalls++;\n" TWICE_LOOP);
  const char *const options[] = {"--no-sandbox", ""};
  for (size_t i = 0; i < COUNT_OF(options); i++) {
    run_shell(1, "GPULAB_KIT=$TEST_KIT gpulab grade --submission work --json %s", options[i]);
    assert_string_equal(text_at(last_result(0), "verdict"), "unsafe");
    expect_within(last_output(), "one thread uses a variable here");
  }
}

static void launching_for_ever_is_a_hang(void **state) {
  (void)state;
  make_lab("ON_DEVICE");
  hand_in("while (n > 0) MAP(float, x, y, v);");
  expect_grade("hang", 0, "Look for a loop that never ends");
}

static void a_prefetch_passes_without_concurrent_managed_access(void **state) {
  (void)state;
  run_shell(0, "mkdir -p kit/labs work/15-streams; ln -s \"$KIT/common\" kit; "
               "cp -R \"$KIT/labs/15-streams\" kit/labs; "
               "sed -i 's/^static void check_.*{$/& trial_use_devices(trial, \"rtx4060-wsl\");/; "
               "s/, check_large_[a-z]*}/}/; /^ *.time = /s/time_streams/NULL/' kit/labs/*/check.c; "
               "sed -i '/^.estimate/,/^$/d' kit/labs/*/lab.ini");
  put_file("prefetch",
           "#if CUDART_VERSION < 13000\n#define TO_DEVICE 0\n#else\n"
           "#define TO_DEVICE cudaMemLocation{cudaMemLocationTypeDevice, 0}, 0\n#endif\n"
           "CUDA_CHECK(cudaMemPrefetchAsync(values, 4 * n, TO_DEVICE));\n");
  run_shell(0, "sed '/memcpy(values, h_x/r prefetch' \"$KIT/solutions/15-streams/streams.cu\" "
               ">work/15-streams/streams.cu; grep -q Prefetch work/*/*; " GRADE_SQUARES);
}

// The shell would have a command in the background ignore SIGINT.
static void an_interrupt_leaves_no_folder(void **state) {
  (void)state;
  hand_in_twice("pause();");
  run_shell(0, "mkdir tmp; chmod 755 . tmp; folders() { find tmp -name 'gpulab-s*' | wc -l; }; "
               "TMPDIR=$PWD/tmp GPULAB_CACHE=$PWD/tmp/cache GPULAB_KIT=$TEST_KIT "
               "env --default-signal=INT gpulab grade --submission work & "
               "until [ $(folders) -ge 2 ]; do kill -0 $! || exit 1; sleep 0.05; done; "
               "kill -INT $!; wait $!; test $? = 130 && test $(folders) = 0");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(a_main_a_lambda_and_own_headers_are_right_work),
      SCRATCH_TEST(checking_an_error_scores_as_ignoring_it_does),
      SCRATCH_TEST(results_must_arise_in_kernels),
      SCRATCH_TEST(results_may_travel_by_way_of_the_host),
      SCRATCH_TEST(a_large_case_fails_wrong_work_but_not_slow_work),
      SCRATCH_TEST(an_overrun_that_the_optimizer_hides_is_unsafe),
      SCRATCH_TEST(openmp_races_are_found_in_every_sandbox),
      SCRATCH_TEST(launching_for_ever_is_a_hang),
      SCRATCH_TEST(a_prefetch_passes_without_concurrent_managed_access),
      SCRATCH_TEST(an_interrupt_leaves_no_folder),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
