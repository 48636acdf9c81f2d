// OpenMP with and without mistakes: one case for each name on the command line.
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { COUNT = 20000 };
static double values[COUNT + 1];

static double sound(void) {
  double sum = 0, largest = 0, halves[2];
  int turns = 0, guarded = 0;
#pragma omp parallel num_threads(4)
  {
#pragma omp for schedule(dynamic, 100)
    for (int i = 0; i < COUNT; i++) values[i] = sin(i);
#pragma omp for reduction(+ : sum) reduction(max : largest)
    for (int i = 0; i < COUNT; i++) {
      sum += values[COUNT - 1 - i];
      largest = fmax(largest, values[i]);
    }
#pragma omp atomic
    turns++;
#pragma omp critical
    guarded++;
#pragma omp barrier
#pragma omp single
    {
      for (int i = 0; i < 2; i++) {
#pragma omp task firstprivate(i)
        halves[i] = sum / 2;
      }
#pragma omp taskwait
      sum = halves[0] + halves[1] + turns + guarded;
    }
  }
  return sum + largest;
}

static void temporary(void) {
  double x;
#pragma omp parallel for num_threads(4)
  for (int i = 0; i < COUNT; i++) {
    x = i * 0.001;
    values[i] = sin(x) * x;
  }
}

static void neighbours(void) {
#pragma omp parallel for num_threads(4)
  for (int i = 0; i < COUNT; i++) values[i] = values[i + 1] + 1;
}

int main(int argc, char **argv) {
  const char *name = argv[argc - 1];
  clock_t start = clock();
  if (strcmp(name, "temporary") == 0) temporary();
  if (strcmp(name, "neighbours") == 0) neighbours();
  if (strcmp(name, "sound") == 0) printf("%.0f\n", sound());
  if (strcmp(name, "clock") == 0) {
#pragma omp parallel for num_threads(4)
    for (int i = 0; i < COUNT; i++)
      for (int k = 0; k < 50; k++) values[i] += sin(k);
    printf("%ld\n", (long)(clock() - start));
  }
  return 0;
}
