#include "grader/course/scheduler/task.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "grader/course/scheduler/fingerprint.h"
#include "grader/judge/judge.h"
#include "grader/judge/machine.h"
#include "grader/os/files.h"
#include "grader/result/result.h"

// The process exits with this plus an errno value if it cannot write its result.
enum { CANNOT_WRITE = 64 };

static const Lab *lab_of(const WorkerSlots *slots, const Plan *plan, size_t index) {
  const Lab *lab = slots->catalog.labs;
  while (strcmp(lab->name, plan->labs.items[index]) != 0) lab++;
  return lab;
}

static json_t *fault_result(const Lab *lab, const char *what, const char *cause) {
  Evidence evidence = {0};
  text_append(outcome_fail(&evidence.whole, VERDICT_FAULT, NULL), "%s: %s.", what, cause);
  json_t *result = result_make(lab, &(Submission){.folder = lab->name}, &evidence, "none", false);
  outcome_free(&evidence.whole);
  return result;
}

static bool write_result(const Plan *plan, size_t index, json_t *result) {
  char *path = task_result_path(plan, plan->tasks.items[index]);
  char *text = json_to_text(result, false);
  bool written = replace_file(path, text, strlen(text));
  free(text);
  free(path);
  json_decref(result);
  return written;
}

// Tools fail in odd ways on a full disk, and give the space back as they go.
static bool is_short_of_space(const char *folder) {
  enum { LEAST_FREE_BYTES = 32 << 20 };
  struct statvfs disk;
  return statvfs(folder, &disk) == 0 && disk.f_blocks > 0 &&
         disk.f_bavail * disk.f_frsize < LEAST_FREE_BYTES;
}

static double seconds_used(int whose) {
  struct rusage usage;
  getrusage(whose, &usage);
  return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}

// What an instructor needs in order to defend the grade, or to get it again.
static void add_provenance(json_t *result, const Session *session, const Lab *lab) {
  json_t *run = run_describe(session);
  run_add_measurements(run, session);
  json_object_set_new(result, "graded",
                      json_pack("{ss sO sO sO sO ss so}", "lab_version",
                                lab_version(session->paths, lab).hex, "seed",
                                json_object_get(run, "seed"), "time", json_object_get(run, "time"),
                                "machine", json_object_get(run, "machine"), "ceilings",
                                json_object_get(run, "ceilings"), "sandbox",
                                ISOLATION_NAMES[session->paths->sandbox->isolation],
                                "grader_seconds", json_of_number(seconds_used(RUSAGE_SELF))));
  json_decref(run);
}

static json_t *grade_here(Session *session, const Lab *lab) {
  Job job;
  job_begin(&job, session, lab, lab->name, (Substitute){0});
  jobs_build(&job, 1, session);
  json_t *result = job_finish(&job, session);
  const char *folder = session->paths->sandbox->folder;
  json_t *fault = NULL;
  if (!is_set_at(result, "source_hash") && verdict_at(result) != VERDICT_FAULT)
    fault = fault_result(lab, "The grader lost the files", text_at(result, "explanation"));
  else if (verdict_at(result) != VERDICT_PASS && is_short_of_space(folder))
    fault = fault_result(lab, "The disk for temporary files is nearly full", folder);
  if (fault) json_decref(result);
  return fault ? fault : result;
}

static json_t *grade_task(WorkerSlots *slots, WorkerSlot *slot, const Plan *plan, size_t index) {
  const Lab *lab = lab_of(slots, plan, index);
  const char *task = plan->tasks.items[index];
  if (!starts_with(task, lab_fingerprint(&slots->paths, lab, plan->seed, plan->backend).hex))
    return fault_result(lab, "The lab changed during the run", lab->folder);
  if (slot->gpu) setenv("CUDA_VISIBLE_DEVICES", slot->gpu, true);
  const int locks[] = {fileno(slots->gate_lock), fileno(slots->cores_lock), fileno(slot->gpu_lock)};
  char *folder = task_folder(plan, task);
  bool is_ready = chdir(folder) == 0 && turns_join(&slot->session.turns, locks) &&
                  sandbox_open(&slots->sandbox);
  json_t *result = is_ready ? grade_here(&slot->session, lab)
                            : fault_result(lab, "The grader could not set up", strerror(errno));
  sandbox_close(&slots->sandbox);
  add_provenance(result, &slot->session, lab);
  free(folder);
  return result;
}

pid_t task_start(WorkerSlots *slots, WorkerSlot *slot, const Plan *plan, size_t index) {
  fflush(NULL);
  pid_t parent = getpid(), pid = fork();
  if (pid != 0) return pid;
  prctl(PR_SET_PDEATHSIG, SIGTERM); // on which we end our own children too
  if (getppid() != parent) _exit(EXIT_FAILURE);
  // bwrap leaves an orphan each time, and a container may have no one else to collect them.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  bool written = write_result(plan, index, grade_task(slots, slot, plan, index));
  int status = written ? EXIT_SUCCESS : CANNOT_WRITE + errno;
  while (wait(NULL) > 0) continue;
  _exit(status);
}

bool task_finish(const WorkerSlots *slots, const Plan *plan, size_t index, int wait_status) {
  if (wait_status == 0) return true;
  if (WIFEXITED(wait_status) && WEXITSTATUS(wait_status) > CANNOT_WRITE) {
    errno = WEXITSTATUS(wait_status) - CANNOT_WRITE;
    return false;
  }
  const char *cause = WIFSIGNALED(wait_status) ? strsignal(WTERMSIG(wait_status)) : "it gave up";
  return write_result(plan, index,
                      fault_result(lab_of(slots, plan, index), "The grader stopped", cause));
}
