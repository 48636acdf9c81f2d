#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/check/check.h"

enum { STEPS = 5, MOST_CELLS = 100000 };

static const double *solve(Trial *trial, const float *rod, size_t n) {
  double *now = case_scratch(trial, n, sizeof *now), *next = case_scratch(trial, n, sizeof *next);
  for (size_t i = 0; i < n; i++) now[i] = rod[i];
  for (int step = 0; step < STEPS; step++) {
    for (size_t i = 0; i < n; i++)
      next[i] = now[i] / 2 + (now[i - (i > 0)] + now[i + (i + 1 < n)]) / 4;
    memcpy(now, next, n * sizeof *now);
  }
  return now;
}

static Expected cell_of(size_t index, const void *rod) {
  double value = ((const double *)rod)[index];
  return (Expected){value, value * rounding_bound((size_t)3 * STEPS)};
}

static void rod_case(Trial *trial, size_t n) {
  if (!case_begin(trial, "%zu cells", n)) return;
  Buffer *in = case_buffer(trial, "in.bin", INPUT, FLOAT32, n, IN_FILE);
  Buffer *out = case_buffer(trial, "out.bin", OUTPUT, FLOAT32, n, IN_FILE);
  Buffer *printed = case_buffer(trial, "stdout", OUTPUT, UINT8, 0, IN_FILE);
  fill_reals(trial, in, 1, 100);
  if (!case_run_program(trial, "in.bin out.bin %d", STEPS)) return;
  const double *rod = solve(trial, in->before, n);
  if (!expect_each(trial, out, cell_of, rod)) return;
  double hottest = 0;
  for (size_t i = 0; i < n; i++) hottest = fmax(hottest, rod[i]);
  const char *line = strstr(printed->after, "hottest:");
  if (!line || !(fabs(strtod(line + strlen("hottest:"), NULL) - hottest) < 0.01))
    case_fail(trial, "The program should print \"hottest: %g\".", hottest);
}

static void check_rods(Trial *trial) {
  rod_case(trial, 1);
  rod_case(trial, 257);
  rod_case(trial, MOST_CELLS);
}

static void time_rod(Trial *trial) {
  Work work = {.bytes = 2.0 * sizeof(float) * MOST_CELLS * STEPS};
  score_timing(trial, "five steps", MOST_CELLS, time_case(trial, rod_case, MOST_CELLS), work);
}

const LabCheck LAB_CHECK = {.tasks = {{.name = "heat", .run = check_rods}}, .time = time_rod};
