// Measures the ceilings of this machine's cores, all working together.
#include <math.h>
#include <omp.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/probe/probe.h"

enum { RUNS = 5, CHAINS = 10, STEPS = 1 << 21 };

// As wide as the vectors that the compiler makes of a plain loop.
#ifdef __AVX__
typedef float Vector __attribute__((vector_size(32)));
#else
typedef float Vector __attribute__((vector_size(16)));
#endif

static volatile float factor = 0.5f, sink; // volatile, so that the work cannot be optimised away

// Several independent chains, so that no multiply-add waits for the one before.
static float multiply_add(void) {
  Vector chains[CHAINS], factors = (Vector){0} + factor;
  for (int i = 0; i < CHAINS; i++) chains[i] = factors * (float)i;
  for (int step = 0; step < STEPS; step++)
    for (int i = 0; i < CHAINS; i++) chains[i] = chains[i] * factors + 1.0f;
  for (int i = 1; i < CHAINS; i++) chains[0] += chains[i];
  float total = 0;
  for (size_t lane = 0; lane < sizeof(Vector) / sizeof(float); lane++) total += chains[0][lane];
  return total;
}

static double multiply_add_rate(void) {
  double best = INFINITY;
  for (int run = 0; run < RUNS; run++) {
    double start = seconds_now();
    float total = 0;
#pragma omp parallel reduction(+ : total)
    total += multiply_add();
    best = fmin(best, seconds_now() - start);
    sink = total;
  }
  size_t lanes = sizeof(Vector) / sizeof(float);
  return 2.0 * omp_get_max_threads() * (double)lanes * CHAINS * STEPS / best;
}

static double copy_rate(size_t bytes) {
  char *halves = malloc(2 * bytes);
  if (!halves) return 0;
  size_t share = bytes / (size_t)omp_get_max_threads();
  double best = INFINITY;
  for (int run = 0; run <= RUNS; run++) {
    double start = seconds_now();
#pragma omp parallel
    {
      char *mine = halves + 2 * share * (size_t)omp_get_thread_num();
      if (run == 0) memset(mine, 1, 2 * share);
      memcpy(mine, mine + share, share);
    }
    best = fmin(best, seconds_now() - start);
  }
  free(halves);
  return 2 * (double)bytes / best;
}

void measure_ceilings(Ceilings *ceilings, size_t host_bytes) {
  *ceilings =
      (Ceilings){.copy_bytes_per_s = copy_rate(host_bytes / 2), .flops_per_s = multiply_add_rate()};
  ceilings->double_flops_per_s = ceilings->flops_per_s / 2; // a vector holds half as many
}
