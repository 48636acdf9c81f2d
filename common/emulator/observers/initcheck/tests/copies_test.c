// What is known of each byte follows the copies that the host makes.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "common/emulator/observers/tests/rig.h"

static void assert_provenance(ObserverRig *rig, uint64_t address, uint64_t from_kernels,
                              uint64_t from_host) {
  Provenance provenance = observers_provenance(rig->observers, address, RIG_BUFFER_BYTES);
  assert_int_equal(provenance.from_kernels, from_kernels);
  assert_int_equal(provenance.from_host, from_host);
}

static void provenance_follows_copies(void **state) {
  (void)state;
  ObserverRig rig;
  rig_open(&rig, "memory");
  uint64_t fresh = rig.buffers[RIG_FRESH], ramp = rig.buffers[RIG_RAMP];
  assert_provenance(&rig, fresh, 0, 0);
  rig_launch(&rig, "last_element", 1, 100, NULL);
  assert_provenance(&rig, fresh, 400, 0);
  assert_int_equal(observers_traffic(rig.observers).read, 400);
  assert_int_equal(observers_traffic(rig.observers).written, 400);
  rig_host_wrote(&rig, fresh + 390, 30);
  assert_provenance(&rig, fresh, 390, 30);
  observers_host_copy(rig.observers, (HostCopy){.to = ramp + 3, .from = fresh, .bytes = 1000});
  assert_provenance(&rig, ramp, 390, RIG_BUFFER_BYTES - 1000 + 30);
  observers_mark_uninitialized(rig.observers, ramp, RIG_BUFFER_BYTES);
  assert_provenance(&rig, ramp, 0, 0);
  rig_close(&rig);
}

static void being_initialized_follows_copies(void **state) {
  (void)state;
  ObserverRig rig;
  rig_open(&rig, "memory");
  observers_host_copy(rig.observers, (HostCopy){.to = rig.buffers[RIG_FRESH],
                                                .from = rig.buffers[RIG_RAMP],
                                                .bytes = 31 * sizeof(int)});
  rig_launch(&rig, "adds_to_uninit", 1, 31, NULL);
  rig_download(&rig);
  assert_int_equal(rig.findings.count, 0);
  rig_launch(&rig, "adds_to_uninit", 1, 40, NULL);
  assert_int_equal(rig.findings.count, 0);
  rig_download(&rig);
  assert_int_equal(rig.findings.count, 1);
  assert_int_equal(rig.findings.items[0].count, 9);
  rig_close(&rig);
}

static void a_result_counts_only_if_it_is_fetched_or_decides(void **state) {
  (void)state;
  ObserverRig rig;
  rig_open(&rig, "memory");
  uint64_t fresh = rig.buffers[RIG_FRESH];
  rig_launch(&rig, "adds_to_uninit", 1, 32, NULL);
  rig_host_wrote(&rig, fresh, 31 * sizeof(int));
  observers_host_copy(rig.observers, (HostCopy){.from = fresh, .bytes = 31 * sizeof(int)});
  rig_launch(&rig, "branch_on_uninit", 1, 31, NULL);
  assert_int_equal(rig.findings.count, 0);
  rig_launch(&rig, "branch_on_uninit", 1, 32, NULL);
  assert_int_equal(rig.findings.count, 1);
  assert_string_equal(rig.findings.items[0].kernel, "adds_to_uninit");
  rig_close(&rig);
}

static void a_held_finding_follows_a_copy_on_the_device(void **state) {
  (void)state;
  ObserverRig rig;
  rig_open(&rig, "memory");
  uint64_t fresh = rig.buffers[RIG_FRESH], ramp = rig.buffers[RIG_RAMP];
  rig_launch(&rig, "atomic_on_uninit", 4, 32, NULL);
  observers_host_copy(rig.observers, (HostCopy){.to = ramp + 400, .from = fresh, .bytes = 4});
  rig_host_wrote(&rig, fresh, RIG_BUFFER_BYTES);
  assert_int_equal(rig.findings.count, 0);
  rig_download(&rig);
  assert_int_equal(findings_error_count(&rig.findings), 1);
  rig_close(&rig);
}

int main(int argc, char **argv) {
  (void)argc;
  rig_find_kernels(argv[0]);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(provenance_follows_copies),
      cmocka_unit_test(being_initialized_follows_copies),
      cmocka_unit_test(a_result_counts_only_if_it_is_fetched_or_decides),
      cmocka_unit_test(a_held_finding_follows_a_copy_on_the_device),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
