// Whole programs through `gpulab run`: typical mistakes, CUB, and counters beside Nsight Compute's.
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/io.h"
#include "common/diag/counters.h"
#include "common/emulator/observers/tests/table.h"
#include "grader/tests/support.h"

#define TESTS "common/emulator/observers/tests"

static const char *run(int status, const char *file) {
  run_shell(status, "cd \"$KIT\" && gpulab run --backend emulator %s", file);
  return last_errors();
}

// "FILE:LINE: error: KIND: ", from the file's mark.
static char *marked_headline(const char *file) {
  Text source = {0};
  assert_true(read_file(file, SIZE_MAX, &source));
  int line = 1;
  const char *at = text_string(&source);
  while (*at && !starts_with(at, "// <- ")) line += *at++ == '\n';
  assert_true(*at);
  at += strlen("// <- ");
  char *headline = format_string("%s:%d: error: %.*s: ", file, line, (int)strcspn(at, "\n"), at);
  text_free(&source);
  return headline;
}

static void each_mistake_is_the_first_finding(void **state) {
  (void)state;
  glob_t files;
  assert_int_equal(glob(TESTS "/mistakes/*.cu", 0, NULL, &files), 0);
  for (size_t i = 0; i < files.gl_pathc; i++) {
    char *headline = marked_headline(files.gl_pathv[i]);
    const char *output = run(1, files.gl_pathv[i]);
    if (!starts_with(output, headline)) fail_msg("expected %s in:\n%s", headline, output);
    // One mistake may show on several lines, but must not set off other kinds of finding.
    const char *kind = strstr(headline, ": error: ");
    for (const char *at = output; (at = strstr(at, ": error: ")); at++)
      assert_true(starts_with(at, kind));
    assert_null(strstr(output, "warning"));
    free(headline);
  }
  globfree(&files);
}

static void a_finding_reads_well(void **state) {
  (void)state;
#define GUARD TESTS "/mistakes/missing_guard.cu"
  assert_string_equal(
      run(1, GUARD),
      GUARD ":5: error: out-of-bounds: thread 232 of block 3 writes element 1000 of the buffer in "
            "argument 1, which has 1000 elements of 4 bytes\n"
            "    5 | x[blockIdx.x * blockDim.x + threadIdx.x] = 1.0f; // <- out-of-bounds\n" GUARD
            ":10: note: the buffer was allocated here\n"
            "   10 | cudaMalloc(&x, 1000 * sizeof(float));\n"
            "  In kernel fill. This happened 24 times; the first is shown.\n"
            "  Grids are rounded up, so guard the access with `if (i < n)`. Check too that the "
            "buffer was\n"
            "  allocated in bytes: n * sizeof(element).\n\n"
            "Found 1 error.\n");
}

static void cub_raises_nothing(void **state) {
  (void)state;
  assert_string_equal(run(0, TESTS "/programs/cub.cu"), "");
}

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
  run_shell(0, "gpulab run \"$KIT\"/" TESTS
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
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(each_mistake_is_the_first_finding), SCRATCH_TEST(a_finding_reads_well),
      SCRATCH_TEST(cub_raises_nothing), SCRATCH_TEST(whole_kernels_count_as_on_hardware)};
  return cmocka_run_group_tests_name("programs", tests, NULL, NULL);
}
