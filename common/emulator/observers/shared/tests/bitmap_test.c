// Bitmaps against a plain array.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "common/emulator/observers/shared/bitmap.h"
#include "common/emulator/observers/tests/rig.h"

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

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(bitmaps_match_an_array),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
