// One finding per cause, and the JSON between the device and the grader.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "common/base/memory.h"
#include "common/diag/counters.h"
#include "common/diag/finding.h"
#include "common/diag/finding_json.h"

static Place at_line(uint32_t line) { return (Place){.file = (char *)"a.cu", .line = line}; }

static Finding race(uint32_t line, uint32_t other) {
  Finding finding = finding_make(FINDING_RACE, at_line(line), "at %s", OTHER_PLACE);
  finding_set_other(&finding, at_line(other));
  return finding;
}

static void a_cause_is_listed_once(void **state) {
  (void)state;
  Findings findings = {0};
  findings_add(&findings, race(3, 5));
  findings_add(&findings, race(5, 3));
  findings_add(&findings, race(3, 6));
  findings_add(&findings, finding_make(FINDING_LEAK, place_on_host(1), "leak"));
  findings_add(&findings, finding_make(FINDING_LEAK, place_on_host(2), "leak"));
  assert_int_equal(findings.count, 4);
  assert_int_equal(findings.items[0].count, 2);
  assert_int_equal(findings_error_count(&findings), 2);
  findings_free(&findings);
}

static void warnings_cannot_crowd_out_an_error(void **state) {
  (void)state;
  Findings findings = {0};
  for (uint32_t site = 1; site < 2 * MAX_FINDINGS; site++)
    findings_add(&findings, finding_make(FINDING_LEAK, place_on_host(site), "leak"));
  findings_add(&findings, race(1, 2));
  assert_int_equal(findings.count, MAX_FINDINGS);
  assert_int_equal(findings_error_count(&findings), 1);
  findings_free(&findings);
}

static void findings_survive_json(void **state) {
  (void)state;
  Findings sent = {0}, received = {0};
  Finding finding = race(3, 5);
  finding.kernel = copy_string("not\xff UTF-8");
  finding_set_remedy(&finding, "Wait.");
  finding_add_note(&finding, place_on_host(7), "allocated here");
  findings_add(&sent, finding);
  json_t *json = findings_to_json(&sent);
  assert_true(findings_from_json(json, &received));
  json_t *again = findings_to_json(&received);
  assert_true(json_equal(json, again));
  assert_int_equal(received.items[0].notes[0].place.host_site, 7);
  assert_string_equal(received.items[0].kernel, "not? UTF-8");

  static const char *const REQUIRED[] = {"kind",      "severity", "message", "line",
                                         "host_site", "other",    "notes",   "count"};
  for (size_t i = 0; i < COUNT_OF(REQUIRED); i++) {
    json_t *broken = json_deep_copy(json);
    json_object_set_new(json_array_get(broken, 0), REQUIRED[i], json_integer(-1));
    assert_false(findings_from_json(broken, &received));
    json_decref(broken);
  }
  json_decref(json);
  json_decref(again);
  findings_free(&sent);
  findings_free(&received);
}

static void counters_add_up_through_json(void **state) {
  (void)state;
  Counters sent = {0}, received = {0};
  KernelCounters *kernel = counters_kernel(&sent, "copy");
  kernel->launches = 1;
  counters_line(kernel, "b.cu", 1)->counts[COUNTER_FLOPS] = 5;
  counters_line(kernel, "a.cu", 9)->counts[COUNTER_FLOPS] = 7;
  counters_line(kernel, "a.cu", 2)->global =
      (AccessSample){.lanes = 5, .width = 4, .cost = 2, .ideal = 1, .offsets = {0, 0, 64}};
  json_t *json = counters_to_json(&sent);
  assert_true(counters_from_json(json, &received));
  assert_memory_equal(received.kernels[0].lines[0].global.offsets, kernel->lines[0].global.offsets,
                      sizeof kernel->lines[0].global.offsets);
  counters_merge(&received, &sent);
  assert_int_equal(received.kernels[0].launches, 2);
  assert_int_equal(received.kernels[0].line_count, 3);
  assert_int_equal(received.kernels[0].lines[1].line, 9);
  assert_int_equal(counters_total(&received, COUNTER_FLOPS), 24);

  json_object_del(json_array_get(json, 0), "lines");
  assert_false(counters_from_json(json, &received));
  json_decref(json);
  counters_free(&sent);
  counters_free(&received);
}

static void counters_are_found_by_name(void **state) {
  (void)state;
  Counter found;
  for (Counter counter = 0; counter < COUNTER_COUNT; counter++) {
    assert_true(counter_from_name(counter_name(counter), &found));
    assert_int_equal(found, counter);
  }
  assert_false(counter_from_name("sectors", &found));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_cause_is_listed_once),
      cmocka_unit_test(warnings_cannot_crowd_out_an_error), cmocka_unit_test(findings_survive_json),
      cmocka_unit_test(counters_add_up_through_json), cmocka_unit_test(counters_are_found_by_name)};
  return cmocka_run_group_tests_name("report", tests, NULL, NULL);
}
