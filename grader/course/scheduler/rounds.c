#include "grader/course/scheduler/rounds.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/exit_status.h"
#include "grader/course/scheduler/slurm.h"
#include "grader/os/errors.h"
#include "grader/os/files.h"

// Rounds in a row that grade nothing. A cluster has more ways to lose a job by chance.
enum { FRUITLESS_ROUNDS_HERE = 2, FRUITLESS_ROUNDS_ON_SLURM = 3 };

typedef struct {
  const Plan *plan;
  Gradebook *book;
  size_t done, done_before, total;
  double started, last_shown;
} RoundProgress;

static void show_progress(RoundProgress *progress) {
  const double log_interval = 10; // where each line stays
  bool is_terminal = isatty(STDERR_FILENO);
  size_t done = progress->done - progress->done_before;
  double now = seconds_now();
  if (done == 0 || done >= progress->total) return;
  if (!is_terminal && now - progress->last_shown < log_interval) return;
  progress->last_shown = now;
  double left = (now - progress->started) * (double)(progress->total - done) / (double)done;
  fprintf(stderr, "Graded %zu of %zu; about %.0f %s left.%s", done, progress->total,
          ceil(left < 90 ? left : left / 60), left < 90 ? "s" : "min",
          is_terminal ? "\033[K\r" : "\n");
}

static int collect(void *context) {
  RoundProgress *progress = context;
  if (!plan_collect(progress->plan, progress->book, &progress->done))
    return fault_error("%s", text_string(&progress->book->error));
  show_progress(progress);
  return EXIT_PASSED;
}

static int plan_round(Plan *plan, Gradebook *book) {
  plan_clear_tasks(plan);
  char *results = path_join(plan->work, "results");
  int status = !make_folders(results) ? fault_error("cannot make %s: %s", results, strerror(errno))
               : !plan_add_tasks(plan, book) ? fault_error("%s", text_string(&book->error))
                                             : EXIT_PASSED;
  free(results);
  return status;
}

int grade_in_rounds(const Paths *paths, Plan *plan, Gradebook *book,
                    const StringList *slurm_options, size_t *graded) {
  RoundProgress progress = {.plan = plan, .book = book};
  int status = collect(&progress); // what an interrupted run had finished
  if (status == EXIT_PASSED && slurm_options)
    status = slurm_await_earlier(plan, collect, &progress);
  int most_fruitless = slurm_options ? FRUITLESS_ROUNDS_ON_SLURM : FRUITLESS_ROUNDS_HERE;
  size_t left_before = SIZE_MAX;
  for (int round = 0, fruitless = 0; status == EXIT_PASSED; round++) {
    status = plan_round(plan, book);
    fruitless = plan->tasks.count < left_before ? 0 : fruitless + 1;
    left_before = plan->tasks.count;
    if (status != EXIT_PASSED || plan->tasks.count == 0 || fruitless == most_fruitless) break;
    fprintf(stderr, round == 0 ? "Submissions to grade: %zu.\n" : "Trying again: %zu.\n",
            plan->tasks.count);
    progress.done_before = progress.done;
    progress.total = plan->tasks.count;
    progress.started = progress.last_shown = seconds_now();
    status = slurm_options ? slurm_run(paths, plan, slurm_options, collect, &progress)
                           : scheduler_run(paths, plan, collect, &progress);
    if (isatty(STDERR_FILENO)) fputs("\033[K", stderr);
  }
  *graded = progress.done;
  return status;
}
