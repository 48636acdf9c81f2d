// Shows that the checks' memory grows no faster than the memory that a kernel touches.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/io.h"
#include "common/base/memory.h"
#include "common/emulator/observers/tests/rig.h"

enum { LAB_ELEMENTS = 1 << 18, BLOCK_THREADS = 256 };
static const uint32_t SCALES[] = {1, 10, 30};
static const double ALLOWED_GROWTH = 1.25; // of the ratio, from the smallest size to any other

static double peak_bytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return (double)usage.ru_maxrss * 1024;
}

static void replace_buffer(ObserverRig *rig, int which, uint64_t bytes) {
  Allocation *allocation = rig_allocate(rig, "large", bytes);
  memset(allocation->bytes, 0, bytes);
  if (which != RIG_FRESH) rig_host_wrote(rig, allocation->address, bytes);
  rig->buffers[which] = allocation->address;
}

// The checks' peak memory for each byte touched, or -1 if the kernel went wrong.
static double measure(const char *kernel, uint32_t elements) {
  ObserverRig rig;
  rig_open(&rig, "growth");
  rig_launch(&rig, kernel, 1, BLOCK_THREADS, NULL);
  uint64_t bytes = (uint64_t)elements * sizeof(int);
  replace_buffer(&rig, RIG_ZEROS, bytes / BLOCK_THREADS);
  replace_buffer(&rig, RIG_RAMP, bytes);
  replace_buffer(&rig, RIG_FRESH, bytes);
  double before = peak_bytes();
  Fault fault = rig_launch(&rig, kernel, elements / BLOCK_THREADS, BLOCK_THREADS, NULL);
  return fault.kind || rig.findings.count ? -1 : (peak_bytes() - before) / (2.0 * (double)bytes);
}

// A process has only one peak, so each measurement gets its own.
static double measure_apart(const char *kernel, uint32_t elements) {
  int ends[2];
  double ratio = -1;
  if (pipe(ends) != 0) return ratio;
  pid_t child = fork();
  if (child == 0) {
    ratio = measure(kernel, elements);
    _exit(!write_exactly(ends[1], &ratio, sizeof ratio));
  }
  close(ends[1]);
  if (!read_exactly(ends[0], &ratio, sizeof ratio)) ratio = -1;
  close(ends[0]);
  if (child > 0) waitpid(child, NULL, 0);
  return ratio;
}

int main(int argc, char **argv) {
  (void)argc;
  static const char *const KERNELS[] = {"coalesced", "scattered_words", "scattered_bytes",
                                        "chained_by_flags"};
  rig_find_kernels(argv[0]);
  printf("Bytes of check memory for each byte touched, by the number of elements\n%-18s", "");
  for (size_t s = 0; s < COUNT_OF(SCALES); s++) printf("%10u", SCALES[s] * LAB_ELEMENTS);
  bool holds = true;
  for (size_t k = 0; k < COUNT_OF(KERNELS); k++) {
    printf("\n%-18s", KERNELS[k]);
    double first = 0;
    for (size_t s = 0; s < COUNT_OF(SCALES); s++) {
      double ratio = measure_apart(KERNELS[k], SCALES[s] * LAB_ELEMENTS);
      if (s == 0) first = ratio;
      holds &= ratio > 0 && ratio <= first * ALLOWED_GROWTH;
      printf("%10.2f", ratio);
    }
  }
  printf("\nTarget: no ratio above %.2f times its row's first. %s\n", ALLOWED_GROWTH,
         holds ? "Met." : "MISSED.");
  return !holds;
}
