// Comparing outputs, reading sanitizers' reports, and turning evidence into points.
#include <math.h>
#include <string.h>

#include "grader/backend/build/inputs.h"
#include "grader/backend/gpu.h"
#include "grader/backend/runner/sanitizer_reports.h"
#include "grader/judge/trial/elements.h"
#include "grader/judge/trial/mismatch.h"
#include "grader/judge/trial/trial.h"
#include "grader/result/score.h"
#include "grader/tests/support.h"

enum { COUNT = 24 };

static Expected one(size_t index, const void *context) {
  (void)index, (void)context;
  return (Expected){1, 1e-6};
}

// In `pattern`, '.' is right, '_' unwritten, 'n' NaN, 'i' infinite, '0' zero, '~' close, 'x' wrong.
static void expect_description(const char *pattern, size_t columns, const char *says) {
  float before[COUNT], after[COUNT];
  fill_with_poison(before, sizeof before);
  Buffer y = {.name = "y",
              .type = FLOAT32,
              .role = OUTPUT,
              .count = strlen(pattern),
              .columns = columns,
              .before = before,
              .after = after};
  const char *codes = "._ni0~x";
  const float values[] = {1.0000005f, before[0], NAN, INFINITY, 0, 1.001f, 7};
  for (size_t i = 0; i < y.count; i++) after[i] = values[strchr(codes, pattern[i]) - codes];
  assert_int_equal(all_match(&y, one, NULL), says == NULL);
  if (!says) return;
  Text text = {0};
  describe_mismatch(&text, &y, one, NULL);
  expect_within(text_string(&text), says);
  text_free(&text);
}

static void patterns_are_named(void **state) {
  (void)state;
  expect_description("......", 0, NULL);
  expect_description("...___", 0,
                     "The last 3 elements of y were never written.\n  y[3]: expected 1");
  expect_description("nnnn", 0, "All 4 elements of y are NaN");
  expect_description("..i.", 0, "One element of y is wrong");
  expect_description("00....", 0, "The first 2 elements of y are zero");
  expect_description(".xxx..", 0, "Elements 1 to 3 of y are wrong");
  expect_description("x...x...x...", 0, "3 elements, one in every 4,");
  expect_description("~.~..~", 0, "3 of the 6 elements of y are close, but not accurate enough");
  expect_description("...x...x", 4, "rows 0 to 1 and columns 3 to 3, of y are wrong.\n  y[0][3]");
}

static void the_rounding_bound_grows_with_the_chain(void **state) {
  (void)state;
  assert_true(rounding_bound(0) == 0);
  assert_true(fabs(rounding_bound(1) / FLOAT_ROUNDOFF - 1) < 1e-9);
  assert_true(rounding_bound(1 << 24) > 1.7);
}

static void sizes_shrink_to_fit_a_small_card(void **state) {
  (void)state;
  Session session = {0};
  session_probe(&session, &GPU_BACKEND)->ceilings =
      (Ceilings){.free_bytes = 100e6, .copy_bytes_per_s = 1};
  Trial trial = {.subject = {.session = &session},
                 .pass = {.backend = &GPU_BACKEND, .is_timed = true}};
  assert_int_equal(size_that_fits(&trial, 1 << 26, 8), 1 << 21);
  assert_int_equal(size_that_fits(&trial, 1000, 8), 1000);
}

static void sanitizer_reports_become_findings(void **state) {
  (void)state;
  const char *output = "mine\n"
                       "/w/a.c:3:9: runtime error: load of misaligned address 0x1\n"
                       "==1==ERROR: AddressSanitizer: heap-use-after-free on address\n"
                       "    #0 0x1 in memcpy /usr/src/asan.cpp:8\n    #1 0x2 in f /w/a.c:7\n"
                       "========= Invalid __global__ write of size 4 bytes\n"
                       "=========     at k()+0x70 in /w/a.cu:12\n";
  Findings findings = {0};
  assert_int_equal(read_sanitizer_reports(output, "/w", &findings), strlen("mine\n"));
  assert_int_equal(findings.count, 3);
  assert_true(findings.items[0].kind == FINDING_MISALIGNED && findings.items[0].place.line == 3);
  assert_true(findings.items[1].kind == FINDING_USE_AFTER_FREE &&
              findings.items[1].place.line == 7);
  assert_true(findings.items[2].kind == FINDING_OUT_OF_BOUNDS &&
              findings.items[2].place.line == 12);
  findings_free(&findings);
}

static void make_rules_may_have_awkward_paths(void **state) {
  (void)state;
  StringList files = {0};
  parse_make_rule("result : a\\ b.c \\\n  c$$.h d\\#.h\n", &files);
  assert_int_equal(files.count, 3);
  assert_true(list_contains(&files, "a b.c") && list_contains(&files, "c$.h") &&
              list_contains(&files, "d#.h"));
  list_free(&files);
}

static void expect_points(const Evidence *evidence, bool can_time, double points,
                          double max_points) {
  Budget budgets[] = {{.most = 1}, {.most = 1}};
  Lab lab = {.points = {4, 2, 2, 2},
             .budgets = budgets,
             .budget_count = 2,
             .fast_from = 0.1,
             .fast_full = 0.4};
  Score score = score_lab(&lab, evidence, can_time);
  if (score.points != points || score.max_points != max_points)
    fail_msg("%g/%g, not %g/%g", score.points, score.max_points, points, max_points);
}

static void points_follow_the_rules(void **state) {
  (void)state;
  BudgetEvidence charges[] = {{.is_charged = true, .spent = 1}, {.is_charged = true, .spent = 1}};
  TimingEvidence timing = {.share = 0.9};
  Evidence evidence = {.task_count = 2, .budgets = charges, .timings = &timing, .timing_count = 1};
  expect_points(&evidence, true, 10, 10);
  expect_points(&evidence, false, 8, 8);
  timing.share = 0.2; // one doubling of two
  expect_points(&evidence, true, 9, 10);
  timing.share = 0.05;
  charges[1].spent = 1.01;
  expect_points(&evidence, true, 7, 10);
  evidence.doubt = DOUBT_BUSY;
  evidence.was_not_emulated = true;
  expect_points(&evidence, true, 6, 6);
  evidence.doubt = DOUBT_NONE;
  evidence.was_not_emulated = false;
  evidence.tasks[0].checked.verdict = VERDICT_UNSAFE;
  expect_points(&evidence, true, 5, 10);
  evidence.tasks[0].hardware.verdict = VERDICT_WRONG;
  expect_points(&evidence, true, 5, 10);
  evidence.tasks[0].has_unchecked_results = true;
  expect_points(&evidence, true, 3, 10);
  evidence.tasks[1].hardware.verdict = VERDICT_FAULT;
  expect_points(&evidence, true, 0, 0);
  evidence.tasks[1].checked.verdict = VERDICT_CUDA_ERROR;
  expect_points(&evidence, true, 0, 10);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(patterns_are_named),
      cmocka_unit_test(sizes_shrink_to_fit_a_small_card),
      cmocka_unit_test(the_rounding_bound_grows_with_the_chain),
      cmocka_unit_test(sanitizer_reports_become_findings),
      cmocka_unit_test(make_rules_may_have_awkward_paths),
      cmocka_unit_test(points_follow_the_rules),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
