// What the checks remember: bitmaps and clocks against plain models, buffers, and names.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "common/base/memory.h"
#include "common/emulator/observers/racecheck/racecheck.h"
#include "common/emulator/observers/racecheck/state.h"
#include "common/emulator/observers/shared/bitmap.h"
#include "common/emulator/observers/shared/vector_clock.h"
#include "common/emulator/observers/tests/rig.h"
#include "common/emulator/ptx/demangle.h"

static void bitmaps_match_an_array(void **state) {
  (void)state;
  enum { BITS = 300 };
  uint64_t *bits = sparse_allocate(bitmap_bytes(BITS));
  char model[BITS] = {0};
  for (int round = 0; round < 5000; round++) {
    uint32_t count = rig_random(150), first = rig_random(BITS - count + 1);
    uint32_t from = rig_random(BITS - count + 1), set = 0;
    for (uint32_t i = 0; i < count; i++) set += model[first + i];
    assert_int_equal(bitmap_count(bits, first, count), set);
    assert_int_equal(bitmap_all(bits, first, count), set == count);
    assert_int_equal(bitmap_any(bits, first, count), set != 0);
    const char *found = memchr(model + first, 1, count);
    assert_int_equal(bitmap_find(bits, first, first + count, true),
                     found ? found - model : first + count);
    if (round % 3 == 2) {
      bitmap_copy(bits, first, bits, from, count);
      memmove(model + first, model + from, count);
    } else {
      (round % 3 ? bitmap_set : bitmap_clear)(bits, first, count);
      memset(model + first, round % 3, count);
    }
  }
  sparse_free(bits, bitmap_bytes(BITS));
}

static void vector_clock_matches_vector_clocks(void **state) {
  (void)state;
  enum { CLOCKS = 8, KEYS = 60 };
  VectorClock *clocks[CLOCKS] = {0};
  uint32_t model[CLOCKS][KEYS] = {0};
  uint64_t keys[KEYS];
  for (uint64_t k = 0; k < KEYS; k++) keys[k] = k % 2 ? k : k << rig_random(50) << 6;
  for (uint64_t k = 0; k < KEYS; k += 2) keys[k] |= k;
  for (int round = 0; round < 5000; round++) {
    uint32_t a = rig_random(CLOCKS), b = rig_random(CLOCKS), key = rig_random(KEYS);
    uint32_t time = 1 + rig_random(1000), choice = rig_random(10);
    if (choice == 0) {
      vector_clock_drop(&clocks[a]);
      memset(model[a], 0, sizeof model[a]);
    } else if (choice < 3) {
      vector_clock_join(&clocks[a], clocks[b]);
      for (int k = 0; k < KEYS; k++)
        if (model[b][k] > model[a][k]) model[a][k] = model[b][k];
    } else {
      vector_clock_advance(&clocks[a], keys[key], time);
      if (time > model[a][key]) model[a][key] = time;
    }
    for (int k = 0; k < KEYS; k++) {
      assert_int_equal(vector_clock_time(clocks[a], keys[k]), model[a][k]);
      assert_int_equal(vector_clock_time(clocks[b], keys[k]), model[b][k]);
    }
  }
  for (int i = 0; i < CLOCKS; i++) vector_clock_drop(&clocks[i]);
}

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

static void being_initialised_follows_copies(void **state) {
  (void)state;
  ObserverRig rig;
  rig_open(&rig, "memory");
  observers_host_copy(rig.observers, (HostCopy){.to = rig.buffers[RIG_FRESH],
                                                .from = rig.buffers[RIG_RAMP],
                                                .bytes = 31 * sizeof(int)});
  rig_launch(&rig, "adds_to_junk", 1, 31, NULL);
  assert_int_equal(rig.findings.count, 0);
  rig_launch(&rig, "adds_to_junk", 1, 40, NULL);
  assert_int_equal(rig.findings.count, 1);
  assert_int_equal(rig.findings.items[0].count, 9);
  rig_close(&rig);
}

static void footprints_hold_only_touched_bytes(void **state) {
  (void)state;
  ObserverRig rig;
  rig_open(&rig, "memory");
  for (uint32_t threads = 50; threads > 0; threads /= 10) {
    Footprint footprint;
    rig_launch(&rig, "last_element", 1, threads, &footprint);
    assert_int_equal(footprint.count, 2);
    const Touch *read = &footprint.touches[0], *written = &footprint.touches[1];
    assert_int_equal(read->kind, TOUCH_READ);
    assert_int_equal(read->address + read->bytes, rig.buffers[RIG_RAMP] + RIG_BUFFER_BYTES);
    assert_int_equal(read->bytes, threads * sizeof(int));
    assert_int_equal(written->kind, TOUCH_WRITE);
    assert_int_equal(written->address, rig.buffers[RIG_FRESH]);
    assert_int_equal(written->bytes, threads * sizeof(int));
    free(footprint.touches);
  }
  rig_close(&rig);
}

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

static void names_are_the_students(void **state) {
  (void)state;
  static const char *const NAMES[][2] = {
      {"saxpy", "saxpy"},
      {"_Z5saxpyPKfPfi", "saxpy"},
      {"_ZL4fillPi", "fill"},
      {"_ZN3lab6detail4scanEPi", "scan"},
      {"_Z6reduceILi256EfEvPT0_", "reduce<256, float>"},
      {"_Z4moveI6float4Lin1EEvv", "move<float4, -1>"},
      {"_Z4sortIN3cub3KeyEEvv", "sort<cub::Key>"},
      {"_Z4sortI30ThirtyLettersMakeThisLongName1S0_Evv", "sort<...>"},
      {"_ZZ7reversePiE4tile", "tile"},
      {"_ZZ4tileILi3EEvvE2s2_0", "s2"},
      {"_Z99short", "_Z99short"},
      {"_Z1fILi", "_Z1fILi"},
      {"_ZZ", "_ZZ"},
  };
  for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
    char *name = demangle(NAMES[i][0], NAME_SHORT);
    assert_string_equal(name, NAMES[i][1]);
    free(name);
  }
}

int main(int argc, char **argv) {
  (void)argc;
  rig_find_kernels(argv[0]);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(bitmaps_match_an_array),
      cmocka_unit_test(vector_clock_matches_vector_clocks),
      cmocka_unit_test(provenance_follows_copies),
      cmocka_unit_test(being_initialised_follows_copies),
      cmocka_unit_test(footprints_hold_only_touched_bytes),
      cmocka_unit_test(launches_do_not_race_with_earlier_ones),
      cmocka_unit_test(names_are_the_students),
  };
  return cmocka_run_group_tests_name("state", tests, NULL, NULL);
}
