// The race check from one launch to the next, and with several under way.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "common/emulator/observers/racecheck/racecheck.h"
#include "common/emulator/observers/racecheck/state.h"
#include "common/emulator/observers/tests/rig.h"

static RaceDevice *race_device;

static void *create_and_keep(const ObserverSetup *setup) {
  return race_device = racecheck_observer.create(setup);
}

static void launches_do_not_race_with_earlier_ones(void **state) {
  (void)state;
  ObserverRig rig;
  Observer racecheck = racecheck_observer;
  racecheck.create = create_and_keep;
  rig_open_with(&rig, "memory", (const Observer *[]){&racecheck, NULL}, false);
  for (uint32_t round = 0; round < 6; round++) {
    if (round == 3) race_device->histories[0]->clock.now = UINT32_MAX - 1;
    rig_launch(&rig, "last_element", 8 << round % 2, 100 >> round % 2, NULL);
  }
  assert_int_equal(rig.findings.count, 0);
  rig_close(&rig);
}

static void a_launch_that_was_put_aside_keeps_its_own_past(void **state) {
  (void)state;
  static const char *const KERNELS[] = {"waits_then_rereads", "waits_then_races"};
  for (size_t races = 0; races <= 1; races++) {
    ObserverRig rig;
    rig_open(&rig, "launches");
    LaunchContext context = rig_prepare(&rig, KERNELS[races], 1, 64);
    ObservedLaunch *waiting = observed_launch_start(rig.observers, &context);
    assert_true(observed_launch_resume(waiting, ENDLESS_PATIENCE).is_stalled);

    rig_launch(&rig, "rewrites_and_raises_the_flag", 2, 32, NULL);
    assert_int_equal(rig.findings.count, 0);

    assert_true(observed_launch_resume(waiting, ENDLESS_PATIENCE).is_finished);
    assert_int_equal(observed_launch_finish(waiting, true).result.fault.kind, FAULT_NONE);
    assert_int_equal(rig.findings.count, races);
    if (races) assert_int_equal(rig.findings.items[0].kind, FINDING_RACE);
    rig_close(&rig);
  }
}

int main(int argc, char **argv) {
  (void)argc;
  rig_find_kernels(argv[0]);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(launches_do_not_race_with_earlier_ones),
      cmocka_unit_test(a_launch_that_was_put_aside_keeps_its_own_past),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
