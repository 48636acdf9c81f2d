// The list of observers: who is told what, and that the number of workers changes no result.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <omp.h>

#include "common/base/memory.h"
#include "common/diag/finding_json.h"
#include "common/emulator/observers/counters/counters.h"
#include "common/emulator/observers/footprint/footprint.h"
#include "common/emulator/observers/memcheck/memcheck.h"
#include "common/emulator/observers/synccheck/synccheck.h"
#include "common/emulator/observers/tests/rig.h"

enum { MANY_WORKERS = 4 };

static Text heard;
static int workers_begun;

static void log_copy(void *device, const HostCopy *copy) {
  (void)device;
  text_append(&heard, "%d bytes from %d to %d; ", (int)copy->bytes,
              copy->from_allocation ? (int)copy->from_allocation->index : -1,
              copy->to_allocation ? (int)copy->to_allocation->index : -1);
}

static void *count_worker(void *launch, const EventOrder *now) {
  (void)now;
  workers_begun++;
  return launch;
}

static const Observer listener = {.host_copy = log_copy, .kernel = {.worker_begin = count_worker}};

static void copies_in_every_direction_are_heard_with_the_checks_off(void **state) {
  (void)state;
  ObserverRig rig;
  rig_open_with(&rig, "launches", (const Observer *[]){&memcheck_observer, &listener, NULL}, true);
  text_free(&heard);
  uint64_t zeros = rig.buffers[RIG_ZEROS], ramp = rig.buffers[RIG_RAMP];
  observers_host_copy(rig.observers, (HostCopy){.to = ramp + 8, .bytes = 1});
  observers_host_copy(rig.observers, (HostCopy){.to = zeros, .from = ramp, .bytes = 2});
  observers_host_copy(rig.observers, (HostCopy){.from = zeros, .bytes = 3});
  assert_string_equal(text_string(&heard),
                      "1 bytes from -1 to 1; 2 bytes from 1 to 0; 3 bytes from 0 to -1; ");
  rig_close(&rig);
}

static void one_observer_can_hold_a_launch_to_one_worker(void **state) {
  (void)state;
  static const Observer serial_check = {.is_check = true, .needs_one_worker = true};
  for (int skip_checks = 0; skip_checks <= 1; skip_checks++) {
    ObserverRig rig;
    rig_open_with(&rig, "launches", (const Observer *[]){&serial_check, &listener, NULL},
                  skip_checks);
    workers_begun = 0;
    Fault fault = rig_launch(&rig, "late_mistakes", 200, 64, NULL);
    assert_int_equal(workers_begun, skip_checks ? MANY_WORKERS : 1);
    assert_int_equal(fault.kind, skip_checks ? FAULT_ILLEGAL_ADDRESS : FAULT_NONE);
    rig_close(&rig);
  }
}

static void run_on(ObserverRig *rig, const char *kernel, uint32_t workers, Text *touches) {
  static const Observer *const LIST[] = {&memcheck_observer, &synccheck_observer,
                                         &counters_observer, &footprint_observer,
                                         &listener,          NULL};
  rig_open_with(rig, "launches", LIST, false);
  LaunchContext context = rig_prepare(rig, kernel, 2000, 64);
  context.launch.max_workers = workers;
  context.wants_footprint = true;
  workers_begun = 0;
  Footprint footprint = observers_run_launch(rig->observers, &context).footprint;
  assert_int_equal(workers_begun, workers);
  for (const Touch *touch = footprint.touches;
       touches && touch < footprint.touches + footprint.count; touch++)
    text_append(touches, "%lx+%lu %d %u; ", touch->address, touch->bytes, touch->kind,
                touch->place.line);
  free(footprint.touches);
}

static void results_do_not_depend_on_the_workers(void **state) {
  (void)state;
  json_t *first = NULL;
  for (uint32_t workers = 1; workers <= MANY_WORKERS; workers++) {
    ObserverRig rig;
    Text touches = {0};
    run_on(&rig, "late_mistakes", workers, &touches);
    assert_int_equal(rig.findings.count, 3);
    assert_int_equal(rig.findings.items[0].kind, FINDING_USE_AFTER_FREE);
    assert_int_equal(rig.findings.items[1].kind, FINDING_BARRIER);
    assert_int_equal(rig.findings.items[1].count, 1700);
    assert_int_equal(rig.findings.items[2].kind, FINDING_OUT_OF_BOUNDS);
    assert_int_not_equal(touches.length, 0);
    json_t *all = json_pack("[o, o, s]", findings_to_json(&rig.findings),
                            counters_to_json(&rig.counters), text_string(&touches));
    if (!first) first = json_incref(all);
    assert_true(json_equal(all, first));
    json_decref(all);
    text_free(&touches);
    rig_close(&rig);
  }
  json_decref(first);
}

static void blocks_past_a_fault_add_no_finding(void **state) {
  (void)state;
  ObserverRig rig;
  run_on(&rig, "mistakes_around_a_fault", MANY_WORKERS, NULL);
  assert_int_equal(rig.findings.count, 2);
  assert_non_null(strstr(rig.findings.items[0].message, "of block 5 "));
  assert_non_null(strstr(rig.findings.items[1].message, "of block 1000 "));
  assert_int_equal(rig.findings.items[1].count, 1);
  rig_close(&rig);
}

int main(int argc, char **argv) {
  (void)argc;
  rig_find_kernels(argv[0]);
  omp_set_num_threads(MANY_WORKERS);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(copies_in_every_direction_are_heard_with_the_checks_off),
      cmocka_unit_test(one_observer_can_hold_a_launch_to_one_worker),
      cmocka_unit_test(results_do_not_depend_on_the_workers),
      cmocka_unit_test(blocks_past_a_fault_add_no_finding),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
