#include "grader/course/scheduler/slurm.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/exit_status.h"
#include "common/base/io.h"
#include "common/base/memory.h"
#include "grader/judge/machine.h"
#include "grader/os/errors.h"
#include "grader/os/files.h"

// Several tasks to a job spread the cost of measuring a node, and spare the scheduler.
enum { MOST_JOBS = 100, LEAST_SHARE = 2, MINUTES_FOR_A_TASK = 10, MAX_ANSWER_BYTES = 1 << 24 };

// Returns whether the command succeeded. What it printed, or why it did not run, is in `answer`.
static bool ask_slurm(ChildOptions *command, Text *answer) {
  enum { MAX_SECONDS = 300 };
  command->max_output_bytes = MAX_ANSWER_BYTES;
  Child child;
  bool ran = child_run(&child, command, MAX_SECONDS), succeeded = ran && child_succeeded(&child);
  if (ran)
    text_append(answer, "%s", text_string(&child.output));
  else
    text_append(answer, "cannot run %s: %s\n", command->arguments.items[0], strerror(errno));
  child_free(&child);
  child_options_free(command);
  return succeeded;
}

// One array then always suffices, as its shares grow instead.
static size_t most_array_jobs(void) {
  ChildOptions command = {0};
  list_add_words(&command.arguments, "scontrol show config");
  Text answer = {0};
  size_t most = MOST_JOBS;
  const char *limits[] = {"MaxArraySize", "max_array_tasks"};
  ask_slurm(&command, &answer);
  for (size_t i = 0; i < COUNT_OF(limits); i++) {
    const char *found = strstr(text_string(&answer), limits[i]);
    const char *equals = found ? strchr(found, '=') : NULL;
    size_t limit = equals ? strtoull(equals + 1, NULL, 10) : 0;
    if (limit > 0 && limit < most) most = limit;
  }
  text_free(&answer);
  return most;
}

// The script takes its paths as arguments, so that no name is ever read by a shell.
static const char SCRIPT[] = "#!/bin/sh\n"
                             "GPULAB_KIT=$2 exec \"$1\" class --plan \"$3\" "
                             "--share \"$SLURM_ARRAY_TASK_ID\"\n";

static ChildOptions submit_command(const Paths *paths, const Plan *plan, size_t share_size,
                                   const StringList *site_options, const char *plan_path) {
  ChildOptions command = {.folder = plan->work};
  StringList *words = &command.arguments;
  list_add_words(words, "sbatch --job-name=gpulab --requeue --open-mode=append --mem=4G "
                        "--output=logs/%A_%a.txt");
  list_add_format(words, "--time=%zu", MINUTES_FOR_A_TASK * share_size);
  list_add_all(words, site_options); // the later option wins
  list_add(words, "--parsable");
  list_add_format(words, "--array=0-%zu", (plan->tasks.count - 1) / share_size);
  if (plan->jobs) {
    char **array = &words->items[words->count - 1];
    char *throttled = format_string("%s%%%u", *array, plan->jobs);
    free(*array);
    *array = throttled;
  }
  list_add(words, "job.sh");
  list_add_format(words, "%s/gpulab", paths->programs);
  list_add(words, paths->kit);
  list_add(words, plan_path);
  return command;
}

// A site's warnings may come before the line with the id.
static uint64_t job_id_in(const char *answer) {
  for (const char *line = answer; *line; line += strcspn(line, "\n"), line += *line == '\n') {
    char *end;
    uint64_t id = strtoull(line, &end, 10);
    if (end > line && strchr(";\n", *end)) return id;
  }
  return 0;
}

typedef enum { ARRAY_LIVE, ARRAY_GONE, ARRAY_UNKNOWN } ArrayState;

static ArrayState array_state(uint64_t id, Text *answer) {
  ChildOptions command = {0};
  list_add_words(&command.arguments, "squeue --noheader --array --states=all --format=%T");
  list_add_format(&command.arguments, "--jobs=%" PRIu64, id);
  if (!ask_slurm(&command, answer))
    return strstr(text_string(answer), "Invalid job id") ? ARRAY_GONE : ARRAY_UNKNOWN;
  StringList states = {0}, final = {0};
  list_add_words(&states, text_string(answer));
  list_add_words(&final, "COMPLETED FAILED CANCELLED TIMEOUT OUT_OF_MEMORY NODE_FAIL BOOT_FAIL "
                         "DEADLINE PREEMPTED");
  bool is_live = false;
  for (size_t i = 0; i < states.count; i++) is_live |= !list_contains(&final, states.items[i]);
  list_free(&final);
  list_free(&states);
  return is_live ? ARRAY_LIVE : ARRAY_GONE;
}

// Asks less and less often, as Slurm's manual begs.
static int await_array(uint64_t id, Collector *collect, void *context) {
  const double longest_pause = 30, patience_seconds = 600;
  double started = seconds_now(), last_answer = started;
  for (;;) {
    usleep((useconds_t)(1e6 * fmin(longest_pause, 1 + (seconds_now() - started) / 20)));
    Text answer = {0};
    ArrayState state = array_state(id, &answer);
    if (state != ARRAY_UNKNOWN) last_answer = seconds_now();
    int status = collect(context);
    if (status == EXIT_PASSED && seconds_now() - last_answer > patience_seconds)
      status = fault_error("Slurm does not answer: %s", text_string(&answer));
    text_free(&answer);
    if (status != EXIT_PASSED || state == ARRAY_GONE) return status;
  }
}

int slurm_await_earlier(const Plan *plan, Collector *collect, void *context) {
  enum { MAX_ID_BYTES = 64 };
  char *path = path_join(plan->work, "slurm-job");
  Text text = {0};
  uint64_t id = read_file(path, MAX_ID_BYTES, &text) ? job_id_in(text_string(&text)) : 0;
  if (id) fprintf(stderr, "Waiting for Slurm job %" PRIu64 ". It goes on if you stop this.\n", id);
  int status = id ? await_array(id, collect, context) : EXIT_PASSED;
  if (status == EXIT_PASSED) unlink(path);
  text_free(&text);
  free(path);
  return status;
}

static bool write_in_work(const Plan *plan, const char *name, const char *text) {
  char *path = path_join(plan->work, name);
  bool written = replace_file(path, text, strlen(text));
  free(path);
  return written;
}

static int submit(const Paths *paths, const Plan *plan, size_t share_size,
                  const StringList *site_options, const char *plan_path) {
  ChildOptions command = submit_command(paths, plan, share_size, site_options, plan_path);
  Text answer = {0};
  uint64_t id = ask_slurm(&command, &answer) ? job_id_in(text_string(&answer)) : 0;
  char *line = format_string("%" PRIu64 "\n", id);
  int status = EXIT_PASSED;
  if (!id)
    status = fault_error("Slurm did not take the jobs: %s", text_string(&answer));
  else if (!write_in_work(plan, "slurm-job", line))
    status = fault_error("cannot write to %s: %s", plan->work, strerror(errno));
  free(line);
  text_free(&answer);
  return status;
}

int slurm_run(const Paths *paths, const Plan *plan, const StringList *site_options,
              Collector *collect, void *context) {
  size_t share_size = (plan->tasks.count - 1) / most_array_jobs() + 1;
  if (share_size < LEAST_SHARE) share_size = LEAST_SHARE;
  char *logs = path_join(plan->work, "logs");
  char *plan_path = format_string("%s/plan-%" PRIu64 ".json", plan->work, fresh_seed());
  int status = EXIT_PASSED;
  if (!make_folders(logs) || !write_in_work(plan, "job.sh", SCRIPT) ||
      !plan_save(plan, share_size, plan_path))
    status = fault_error("cannot write to %s: %s", plan->work, strerror(errno));
  if (status == EXIT_PASSED) status = submit(paths, plan, share_size, site_options, plan_path);
  if (status == EXIT_PASSED) status = slurm_await_earlier(plan, collect, context);
  if (status == EXIT_PASSED) unlink(plan_path);
  free(plan_path);
  free(logs);
  return status;
}
