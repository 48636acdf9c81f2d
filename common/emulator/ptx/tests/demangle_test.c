// Symbols as the student spelt them.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "common/base/memory.h"
#include "common/emulator/ptx/demangle.h"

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

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(names_are_the_students),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
