// The counters of whole kernels, beside Nsight Compute's.
#include <string.h>

#include "common/diag/counters.h"
#include "common/emulator/exec/tests/recording.h"
#include "grader/tests/support.h"

// The columns of kernels.csv. Sectors, wavefronts and conflicts each have three: loads, stores and
// atomics.
enum { SECTORS = 1, WAVEFRONTS = 4, CONFLICTS = 7, ADDS = 10, MULTIPLIES, FMAS };

static uint64_t sum_of_three(const HardwareTable *table, int first) {
  return table_number(table, first) + table_number(table, first + 1) +
         table_number(table, first + 2);
}

static void compare_kernel(const KernelCounters *kernel, const HardwareTable *table) {
  uint64_t totals[COUNTER_COUNT];
  for (Counter c = 0; c < COUNTER_COUNT; c++) totals[c] = counters_kernel_total(kernel, c);
  assert_int_equal(totals[COUNTER_GLOBAL_LOAD_SECTORS], table_number(table, SECTORS));
  assert_int_equal(totals[COUNTER_GLOBAL_STORE_SECTORS], table_number(table, SECTORS + 1));
  // Hardware counts some sectors again when atomics collide in them.
  uint64_t sectors = totals[COUNTER_GLOBAL_SECTORS];
  uint64_t repeats = totals[COUNTER_SHARED_ATOMICS] ? 0 : 2 * totals[COUNTER_ATOMIC_COLLISIONS];
  assert_in_range(sum_of_three(table, SECTORS), sectors, sectors + repeats);
  assert_int_equal(totals[COUNTER_BANK_CONFLICTS], sum_of_three(table, CONFLICTS));
  assert_int_equal(totals[COUNTER_FLOPS], table_number(table, ADDS) +
                                              table_number(table, MULTIPLIES) +
                                              2 * table_number(table, FMAS));
  // Here ptxas merges four loads of one tile, at a wavefront each, into one load at two.
  uint64_t merged =
      strcmp(kernel->name, "matmul_tiled") == 0 ? table_number(table, WAVEFRONTS) / 3 : 0;
  assert_int_equal(totals[COUNTER_SHARED_WAVEFRONTS], sum_of_three(table, WAVEFRONTS) + merged);
}

static void whole_kernels_count_as_on_hardware(void **state) {
  (void)state;
  run_shell(0, "gpulab run \"$KIT\"/common/emulator/exec/tests"
               "/hardware/kernels.cu --profile=cost.json && cat cost.json");
  Counters counters = {0};
  assert_true(counters_from_json(last_json(), &counters));
  size_t rows = 0;
  for (HardwareTable table = table_open("kernels.csv"); table_next_row(&table); rows++)
    compare_kernel(counters_kernel(&counters, table.cells[0]), &table);
  assert_int_equal(rows, counters.kernel_count);
  counters_free(&counters);
}

int main(void) {
  const struct CMUnitTest tests[] = {SCRATCH_TEST(whole_kernels_count_as_on_hardware)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
