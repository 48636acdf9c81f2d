// Stops a kernel that gets nowhere for too long, and says meanwhile that it still runs. The time is
// the processor's, so that a busy machine does not change the verdict.
#include <time.h>

#include "common/emulator/exec/machine.h"

enum { INSTRUCTIONS_PER_LOOK = 1 << 17, PROGRESS_SECONDS = 5 };

static double thread_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// Whichever worker first gets to a multiple of PROGRESS_SECONDS speaks for all.
static void show_progress(Worker *worker, const Block *block) {
  RunningLaunch *running = worker->running;
  uint32_t due = (uint32_t)(worker->stopwatch.seconds / PROGRESS_SECONDS), shown = due - 1;
  if (due && running->launch.show_progress &&
      atomic_compare_exchange_strong(&running->progress_shown, &shown, due))
    running->launch.show_progress(&running->launch, block->index, due * PROGRESS_SECONDS);
}

bool worker_is_overdue(Worker *worker, const Block *block, uint64_t instructions) {
  WorkerStopwatch *watch = &worker->stopwatch;
  watch->instructions += instructions;
  if (watch->instructions < INSTRUCTIONS_PER_LOOK) return false;
  double now = thread_seconds(), passed = watch->read_at > 0 ? now - watch->read_at : 0;
  *watch =
      (WorkerStopwatch){.read_at = now,
                        .seconds = watch->seconds + passed,
                        .seconds_since_block_ended =
                            watch->has_block_ended ? 0 : watch->seconds_since_block_ended + passed};
  show_progress(worker, block);
  double limit = worker->running->launch.hang_seconds;
  return limit > 0 && watch->seconds_since_block_ended > limit;
}
