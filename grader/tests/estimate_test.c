// The estimate in `gpulab grade`: what is shown, and what it does to the points.
#include <math.h>
#include <string.h>

#include "grader/result/findings/estimate_text.h"
#include "grader/result/result.h"
#include "grader/tests/support.h"

#define GRADE "GPULAB_KIT=kit gpulab grade 3 --from work --backend emulator --seed 1"
#define ONE_WARP "s/<<<.*>>>/<<<1, 32>>>/"

// A kit of lab 03 alone, and its solution as changed by a sed script.
static void hand_in_saxpy(const char *script) {
  run_shell(0,
            "[ -d kit ] || { mkdir -p kit/labs work/03-saxpy && ln -s \"$KIT/common\" kit && "
            "cp -r \"$KIT/labs/03-saxpy\" kit/labs; }\n"
            "sed '%s' \"$KIT/solutions/03-saxpy/saxpy.cu\" >work/03-saxpy/saxpy.cu",
            script);
}

static const json_t *estimate(void) { return json_object_get(last_result(0), "estimate"); }

static const json_t *first_timing(void) {
  return json_array_get(json_object_get(estimate(), "timings"), 0);
}

static const json_t *part(const char *name) {
  return json_object_get(json_object_get(last_result(0), "parts"), name);
}

static void an_estimate_stands_apart_from_what_is_measured(void **state) {
  (void)state;
  hand_in_saxpy("");
  run_shell(0, GRADE " --json");
  assert_string_equal(text_at(estimate(), "device"), "h100");
  assert_string_equal(text_at(first_timing(), "label"), "saxpy_device");
  assert_string_equal(text_at(first_timing(), "limit"), "dram");
  assert_true(number_at(first_timing(), "size") == 1 << 26);
  double seconds = number_at(first_timing(), "seconds"), measured_on_h100 = 286e-6;
  assert_true(fabs(log(seconds / measured_on_h100)) < log(1.5));
  assert_true(number_at(estimate(), "speedup") > 0 && !is_set_at(last_result(0), "speedup"));
  assert_int_equal(json_array_size(json_object_get(last_result(0), "timings")), 0);

  run_shell(0, "OMP_NUM_THREADS=1 " GRADE " --seed 2 --json");
  assert_true(number_at(first_timing(), "seconds") == seconds);
  run_shell(0, "gpulab history && GPULAB_KIT=kit gpulab report --from work && cat report.html");
  expect_within(last_output(), "x on an H100  ");
  expect_within(last_output(), "x on an H100, estimated");
  expect_within(last_output(), "DRAM bandwidth limits it");
  expect_within(last_output(), "Estimated speedup, from one run to the next");
}

static void the_bound_is_the_h100s_whatever_card_is_shown(void **state) {
  (void)state;
  hand_in_saxpy("");
  run_shell(2, GRADE " --device abacus");
  expect_within(last_errors(), "there is no device \"abacus\"");
  run_shell(0, "sed -i 's/^most_ms.*/most_ms = 1/' kit/labs/*/lab.ini && " GRADE
               " --device t4 --json");
  assert_string_equal(text_at(estimate(), "card"), "T4");
  assert_true(number_at(first_timing(), "seconds") > 1e-3);
  assert_true(number_at(part("efficient"), "points") == 2);

  hand_in_saxpy(ONE_WARP);
  run_shell(0, GRADE " --json");
  assert_true(number_at(last_result(0), "points") == 6);
  expect_within(text_at(part("efficient"), "why"), "bound of 0.1 ms for a single block");
  run_shell(0, "GPULAB_KIT=kit gpulab compare 3 | tr -s ' '");
  expect_within(last_output(), "estimated for T4 H100\n");
  expect_within(last_output(), "its limit dram grid\n");
}

static void only_a_right_function_is_estimated(void **state) {
  (void)state;
  hand_in_saxpy("/^void saxpy_host/,$d");
  run_shell(1, GRADE " --json");
  assert_true(number_at(first_timing(), "seconds") > 0);
  hand_in_saxpy("s/^  saxpy_device(n, a, d_x, d_y)/  saxpy<<<9, 64>>>(n, a, d_x, d_y)/; "
                "s/^  if (n == 0) return;/  if (n <= 1) return;/");
  run_shell(1, GRADE " --json");
  assert_true(number_at(last_result(0), "points") == 3 && json_is_null(estimate()));
}

static void an_instructor_can_score_fast_from_the_estimate(void **state) {
  (void)state;
  hand_in_saxpy("");
  run_shell(0, "sed -i '/^.fast.$/a estimated = yes' kit/labs/*/lab.ini && " GRADE
               " --format autolab");
  expect_within(last_output(), "\"03-saxpy\":10");
  hand_in_saxpy("s/<<<.*>>>/<<<132, 256>>>/");
  run_shell(0, GRADE " --json");
  assert_true(is_set_at(part("fast"), "estimated") &&
              number_at(last_result(0), "max_points") == 10);
  assert_true(number_at(part("fast"), "points") > 0 && number_at(part("fast"), "points") < 2);

  // Outputs are not judged at the timed size, so leaving out the work must not pay.
  hand_in_saxpy("s/^  if (n == 0) return;/  if (n == 1 << 24) n = 1000; &/");
  run_shell(0, GRADE " --json");
  assert_true(result_awaits_timing(last_result(0)) && json_is_null(estimate()));
  expect_within(text_at(part("fast"), "why"), "do too little");
  assert_int_equal(json_array_size(json_object_get(last_result(0), "review")), 1);
}

static void every_limit_has_its_own_sentence(void **state) {
  (void)state;
  StringList sentences = {0};
  for (KernelLimit limit = 0; limit < LIMIT_COUNT; limit++) {
    Text text = {0};
    estimate_explain_limit(&text, &(KernelEstimate){.longest.limit = limit}, &(Profile){0});
    assert_true(ends_with(text_string(&text), ".") && strchr(text_string(&text), ':'));
    assert_false(list_contains(&sentences, text_string(&text)));
    list_add(&sentences, text_string(&text));
    text_free(&text);
  }
  list_free(&sentences);
  assert_string_equal(article_for_card("RTX 4090"), "an");
  assert_string_equal(article_for_card("T4"), "a");
}

static void a_profile_has_the_estimate_under_nsight_names(void **state) {
  (void)state;
  put_file("fill.cu",
           "__global__ void fill(float *x) { x[blockIdx.x * 128 + threadIdx.x] = 1; }\n"
           "int main() { float *x; cudaMalloc(&x, 1 << 22); fill<<<4224, 128>>>(x); }\n");
  run_shell(0, "gpulab run --backend emulator --profile fill.cu 2>&1 | tr -s ' '");
  expect_within(last_output(), "On an H100: estimated by a model, not measured");
  expect_within(last_output(), "Theoretical Occupancy 100.0%");
  expect_within(last_output(), "Waves Per SM 2.00");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(an_estimate_stands_apart_from_what_is_measured),
      SCRATCH_TEST(the_bound_is_the_h100s_whatever_card_is_shown),
      SCRATCH_TEST(only_a_right_function_is_estimated),
      SCRATCH_TEST(an_instructor_can_score_fast_from_the_estimate),
      SCRATCH_TEST(a_profile_has_the_estimate_under_nsight_names),
      cmocka_unit_test(every_limit_has_its_own_sentence),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
