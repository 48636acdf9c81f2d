// The ranges of bytes that a launch is said to have touched.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "common/emulator/observers/tests/rig.h"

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

int main(int argc, char **argv) {
  (void)argc;
  rig_find_kernels(argv[0]);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(footprints_hold_only_touched_bytes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
