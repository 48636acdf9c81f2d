#include "grader/os/contention.h"

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>

#include "common/base/clock.h"
#include "common/base/memory.h"

// Several of the scheduler's time slices, so that a rival is sure to get one.
static const double SAMPLE_SECONDS = 0.02;

typedef struct {
  pthread_t thread;
  Contention seen;
} Spinner;

// A thread that only reads the clock sees it jump whenever the core is taken away.
static void *spin(void *result) {
  const double longest_interrupt = 0.0005;
  Contention seen = {0};
  for (double last = seconds_now(); seen.seconds < SAMPLE_SECONDS;) {
    double step = seconds_now() - last;
    seen.seconds += step;
    if (step > longest_interrupt) seen.denied_seconds += step;
    last += step;
  }
  *(Contention *)result = seen;
  return NULL;
}

static bool start_on_core(Spinner *spinner, int core) {
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(core, &only);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setaffinity_np(&attributes, sizeof only, &only);
  bool started = pthread_create(&spinner->thread, &attributes, spin, &spinner->seen) == 0;
  pthread_attr_destroy(&attributes);
  return started;
}

Contention sample_contention(void) {
  omp_pause_resource_all(omp_pause_soft); // our own idle threads spin for a while
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  sched_getaffinity(0, sizeof allowed, &allowed);
  Spinner *spinners = allocate((size_t)CPU_COUNT(&allowed), sizeof *spinners);
  size_t count = 0;
  for (int core = 0; core < CPU_SETSIZE; core++)
    if (CPU_ISSET(core, &allowed)) count += start_on_core(&spinners[count], core);
  Contention worst = {.seconds = SAMPLE_SECONDS};
  for (size_t i = 0; i < count; i++) {
    pthread_join(spinners[i].thread, NULL);
    if (spinners[i].seen.denied_seconds > worst.denied_seconds) worst = spinners[i].seen;
  }
  free(spinners);
  return worst;
}
