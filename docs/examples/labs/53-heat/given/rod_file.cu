#include "heat.h"

enum { MOST_CELLS = 100000 };

float *read_rod(const char *path, int *n) {
  FILE *file = fopen(path, "rb");
  if (!file) exit(EXIT_FAILURE);
  float *rod = (float *)malloc(MOST_CELLS * sizeof(float));
  *n = (int)fread(rod, sizeof(float), MOST_CELLS, file);
  fclose(file);
  return rod;
}

void write_rod(const char *path, const float *rod, int n) {
  FILE *file = fopen(path, "wb");
  if (!file || fwrite(rod, sizeof(float), n, file) != (size_t)n || fclose(file)) exit(EXIT_FAILURE);
}
