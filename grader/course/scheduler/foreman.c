#include "grader/course/scheduler/foreman.h"

#include <errno.h>
#include <omp.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/exit_status.h"
#include "common/base/memory.h"
#include "grader/course/scheduler/task.h"
#include "grader/os/files.h"
#include "grader/os/usage.h"

typedef struct {
  pid_t pid;
  size_t task;
  Bench *bench;
} Worker;

typedef struct {
  const Plan *plan;
  Benches benches;
  Worker *workers;
  size_t busy, next_task;
} Foreman;

// One for each core, as far as memory goes.
static size_t default_jobs(void) {
  const size_t bytes_for_each = (size_t)2 << 30;
  size_t cores = (size_t)omp_get_num_procs(), room = available_memory_bytes() / bytes_for_each;
  return room < 1 ? 1 : room < cores ? room : cores;
}

// A requeued job finds that some of its share has been done.
static bool is_done(const Plan *plan, const char *task) {
  char *folder = task_folder(plan, task), *result = task_result_path(plan, task);
  bool done = is_file(result) || !is_folder(folder);
  free(result);
  free(folder);
  return done;
}

static int start_next(Foreman *foreman) {
  size_t task = foreman->next_task++;
  if (is_done(foreman->plan, foreman->plan->tasks.items[task])) return EXIT_PASSED;
  Bench *idlest = foreman->benches.benches;
  for (size_t i = 1; i < foreman->benches.count; i++)
    if (foreman->benches.benches[i].busy < idlest->busy) idlest = &foreman->benches.benches[i];
  pid_t pid = task_start(&foreman->benches, idlest, foreman->plan, task);
  if (pid < 0) return fault_error("cannot start a process: %s", strerror(errno));
  idlest->busy++;
  foreman->workers[foreman->busy++] = (Worker){pid, task, idlest};
  return EXIT_PASSED;
}

static int await_one(Foreman *foreman) {
  int wait_status = 0;
  pid_t pid = (pid_t)TEMP_FAILURE_RETRY(wait(&wait_status));
  if (pid < 0) return fault_error("cannot wait for a process: %s", strerror(errno));
  for (size_t i = 0; i < foreman->busy; i++) {
    Worker worker = foreman->workers[i];
    if (worker.pid != pid) continue;
    worker.bench->busy--;
    foreman->workers[i] = foreman->workers[--foreman->busy];
    if (!task_finish(&foreman->benches, foreman->plan, worker.task, wait_status))
      return fault_error("cannot write to %s: %s", foreman->plan->work, strerror(errno));
  }
  return EXIT_PASSED;
}

int foreman_run(const Paths *paths, const Plan *plan, Collector *collect, void *context) {
  if (plan->tasks.count == 0) return EXIT_PASSED;
  size_t jobs = plan->jobs ? plan->jobs : default_jobs();
  Foreman foreman = {.plan = plan, .workers = allocate(jobs, sizeof(Worker))};
  int status = benches_prepare(&foreman.benches, paths, plan);
  // Each task's own compiling and judging keeps to its share of the cores.
  size_t at_once = jobs < plan->tasks.count ? jobs : plan->tasks.count;
  omp_set_num_threads((int)(((size_t)omp_get_num_procs() + at_once - 1) / at_once));
  while (status == EXIT_PASSED && (foreman.next_task < plan->tasks.count || foreman.busy > 0)) {
    if (foreman.next_task < plan->tasks.count && foreman.busy < jobs) {
      status = start_next(&foreman);
      continue;
    }
    status = await_one(&foreman);
    if (status == EXIT_PASSED && collect) status = collect(context);
  }
  for (size_t i = 0; i < foreman.busy; i++) {
    kill(foreman.workers[i].pid, SIGTERM);
    waitpid(foreman.workers[i].pid, NULL, 0);
  }
  benches_free(&foreman.benches);
  free(foreman.workers);
  return status;
}
