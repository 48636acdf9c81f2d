#include "grader/course/scheduler/scheduler.h"

#include <errno.h>
#include <omp.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/exit_status.h"
#include "common/base/memory.h"
#include "grader/course/scheduler/task.h"
#include "grader/os/errors.h"
#include "grader/os/files.h"
#include "grader/os/usage.h"

typedef struct {
  pid_t pid;
  size_t task;
  WorkerSlot *slot;
} RunningTask;

typedef struct {
  const Plan *plan;
  WorkerSlots slots;
  RunningTask *workers;
  size_t busy, next_task;
} Scheduler;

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

static int start_next(Scheduler *scheduler) {
  size_t task = scheduler->next_task++;
  if (is_done(scheduler->plan, scheduler->plan->tasks.items[task])) return EXIT_PASSED;
  WorkerSlot *idlest = scheduler->slots.slots;
  for (size_t i = 1; i < scheduler->slots.count; i++)
    if (scheduler->slots.slots[i].busy < idlest->busy) idlest = &scheduler->slots.slots[i];
  pid_t pid = task_start(&scheduler->slots, idlest, scheduler->plan, task);
  if (pid < 0) return fault_error("cannot start a process: %s", strerror(errno));
  idlest->busy++;
  scheduler->workers[scheduler->busy++] = (RunningTask){pid, task, idlest};
  return EXIT_PASSED;
}

static int await_one(Scheduler *scheduler) {
  int wait_status = 0;
  pid_t pid = (pid_t)TEMP_FAILURE_RETRY(wait(&wait_status));
  if (pid < 0) return fault_error("cannot wait for a process: %s", strerror(errno));
  for (size_t i = 0; i < scheduler->busy; i++) {
    RunningTask worker = scheduler->workers[i];
    if (worker.pid != pid) continue;
    worker.slot->busy--;
    scheduler->workers[i] = scheduler->workers[--scheduler->busy];
    if (!task_finish(&scheduler->slots, scheduler->plan, worker.task, wait_status))
      return fault_error("cannot write to %s: %s", scheduler->plan->work, strerror(errno));
  }
  return EXIT_PASSED;
}

int scheduler_run(const Paths *paths, const Plan *plan, Collector *collect, void *context) {
  if (plan->tasks.count == 0) return EXIT_PASSED;
  size_t jobs = plan->jobs ? plan->jobs : default_jobs();
  Scheduler scheduler = {.plan = plan, .workers = allocate(jobs, sizeof(RunningTask))};
  int status = slots_prepare(&scheduler.slots, paths, plan);
  // Each task's own compiling and judging keeps to its share of the cores.
  size_t at_once = jobs < plan->tasks.count ? jobs : plan->tasks.count;
  omp_set_num_threads((int)(((size_t)omp_get_num_procs() + at_once - 1) / at_once));
  while (status == EXIT_PASSED && (scheduler.next_task < plan->tasks.count || scheduler.busy > 0)) {
    if (scheduler.next_task < plan->tasks.count && scheduler.busy < jobs) {
      status = start_next(&scheduler);
      continue;
    }
    status = await_one(&scheduler);
    if (status == EXIT_PASSED && collect) status = collect(context);
  }
  for (size_t i = 0; i < scheduler.busy; i++) {
    kill(scheduler.workers[i].pid, SIGTERM);
    waitpid(scheduler.workers[i].pid, NULL, 0);
  }
  slots_free(&scheduler.slots);
  free(scheduler.workers);
  return status;
}
