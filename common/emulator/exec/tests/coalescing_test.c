// The rules for sectors and wavefronts, against what Nsight Compute counted on real GPUs.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "common/base/text.h"
#include "common/emulator/exec/coalescing.h"
#include "common/emulator/exec/tests/recording.h"

// A negative index leaves its lane idle. Returns where the request starts.
static uint64_t lay_out(AccessLayout *layout, const long indices[WARP_LANES], uint32_t size) {
  long lowest = INT32_MAX;
  for (uint32_t lane = 0; lane < WARP_LANES; lane++)
    if (indices[lane] >= 0 && indices[lane] < lowest) lowest = indices[lane];
  uint32_t deltas[WARP_LANES] = {0};
  LaneMask lanes = 0;
  for (uint32_t lane = 0; lane < WARP_LANES; lane++) {
    if (indices[lane] < 0) continue;
    lanes |= 1u << lane;
    deltas[lane] = (uint32_t)(indices[lane] - lowest) * size;
  }
  *layout = (AccessLayout){0};
  layout_update(layout, lanes, deltas, size, SITE_LOAD);
  return (uint64_t)lowest * size;
}

static void strided_global_loads(void **state) {
  (void)state;
  int rows = 0;
  for (HardwareTable table = table_open("global_loads.csv"); table_next_row(&table); rows++) {
    long indices[WARP_LANES];
    for (long lane = 0; lane < WARP_LANES; lane++)
      indices[lane] = lane * table_number(&table, 1) + table_number(&table, 2);
    AccessLayout layout;
    uint64_t start = lay_out(&layout, indices, table_number(&table, 0));
    assert_int_equal(layout_sectors(&layout, start).cost, table_number(&table, 3));
  }
  assert_int_equal(rows, 28);
}

static void strided_shared_loads(void **state) {
  (void)state;
  int rows = 0;
  for (HardwareTable table = table_open("shared_loads.csv"); table_next_row(&table); rows++) {
    long indices[WARP_LANES];
    for (long lane = 0; lane < WARP_LANES; lane++)
      indices[lane] = lane / table_number(&table, 2) * table_number(&table, 1);
    AccessLayout layout;
    uint64_t start = lay_out(&layout, indices, table_number(&table, 0));
    Cost cost = layout_wavefronts(&layout, start, SITE_LOAD, true);
    assert_int_equal(cost.cost, table_number(&table, 3));
    assert_int_equal(cost.cost - cost.ideal, table_number(&table, 4));
  }
  assert_int_equal(rows, 36);
}

// Partial warps, stores, atomics and random patterns.
static void other_patterns(void **state) {
  (void)state;
  int rows = 0, wrong = 0;
  for (HardwareTable table = table_open("patterns.csv"); table_next_row(&table); rows++) {
    long indices[WARP_LANES];
    char *at = table.cells[2];
    for (uint32_t lane = 0; lane < WARP_LANES; lane++) indices[lane] = strtol(at, &at, 10);
    AccessLayout layout;
    uint64_t start = lay_out(&layout, indices, table_number(&table, 1));
    const char *operation = table.cells[0];
    SiteKind kind = ends_with(operation, "load")    ? SITE_LOAD
                    : ends_with(operation, "store") ? SITE_STORE
                                                    : SITE_ATOMIC;
    bool is_global = starts_with(operation, "global");
    Cost cost = is_global ? layout_sectors(&layout, start)
                          : layout_wavefronts(&layout, start, kind, kind != SITE_ATOMIC);
    uint32_t conflicts = is_global ? 0 : cost.cost - cost.ideal;
    if (cost.cost == table_number(&table, 3) && conflicts == table_number(&table, 4)) continue;
    print_error("%s of %s bytes at %s: %u and %u, not %s and %s\n", operation, table.cells[1],
                table.cells[2], cost.cost, conflicts, table.cells[3], table.cells[4]);
    wrong++;
  }
  assert_int_equal(wrong, 0);
  assert_int_equal(rows, 344);
}

static void ideal_counts_each_address_once(void **state) {
  (void)state;
  long indices[WARP_LANES];
  for (long lane = 0; lane < WARP_LANES; lane++) indices[lane] = lane % 9 * 100;
  AccessLayout layout;
  uint64_t start = lay_out(&layout, indices, sizeof(float));
  assert_int_equal(layout_sectors(&layout, start).cost, 9);
  assert_int_equal(layout_sectors(&layout, start).ideal, 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(strided_global_loads), cmocka_unit_test(strided_shared_loads),
      cmocka_unit_test(other_patterns), cmocka_unit_test(ideal_counts_each_address_once)};
  return cmocka_run_group_tests_name("coalescing", tests, NULL, NULL);
}
