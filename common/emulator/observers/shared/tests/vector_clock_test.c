// Sparse vector clocks against plain ones.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "common/emulator/observers/shared/vector_clock.h"
#include "common/emulator/observers/tests/rig.h"

static void sparse_clocks_match_arrays(void **state) {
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

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sparse_clocks_match_arrays),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
