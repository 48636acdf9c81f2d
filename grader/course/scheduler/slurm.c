#include "grader/course/scheduler/slurm.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/exit_status.h"
#include "common/base/io.h"
#include "common/base/memory.h"
#include "grader/judge/machine.h"
#include "grader/lab/search_path.h"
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

// The last value given as --clusters=NAMES, --clusters NAMES, -MNAMES or -M NAMES, or NULL.
static const char *chosen_clusters(const StringList *site_options) {
  const char *names = getenv("SBATCH_CLUSTERS");
  for (size_t i = 0; i < site_options->count; i++) {
    const char *option = site_options->items[i];
    if (starts_with(option, "-M"))
      names = option[2] ? option + 2 : site_options->items[i + 1];
    else if (starts_with(option, "--cluster") && !starts_with(option, "--cluster-"))
      names = strchr(option, '=') ? strchr(option, '=') + 1 : site_options->items[i + 1];
  }
  return names;
}

// `cluster` is NULL for the local one.
static size_t array_limit(const char *cluster, size_t most) {
  ChildOptions command = {0};
  list_add(&command.arguments, "scontrol");
  if (cluster) list_add_format(&command.arguments, "--clusters=%s", cluster);
  list_add_words(&command.arguments, "show config");
  Text answer = {0};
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

// One array then always suffices, as its shares grow instead.
static size_t most_array_jobs(const StringList *site_options) {
  const char *chosen = chosen_clusters(site_options);
  if (!chosen || strcmp(chosen, "all") == 0) return array_limit(NULL, MOST_JOBS);
  size_t most = MOST_JOBS;
  char *names = copy_string(chosen);
  for (char *rest = names, *name; (name = strsep(&rest, ","));) most = array_limit(name, most);
  free(names);
  return most;
}

// sbatch refuses to be asked for memory in two ways at once.
static bool site_asks_for_memory(const StringList *site_options) {
  bool asks =
      getenv("SBATCH_MEM_PER_NODE") || getenv("SBATCH_MEM_PER_CPU") || getenv("SBATCH_MEM_PER_GPU");
  for (size_t i = 0; i < site_options->count; i++)
    asks |= starts_with(site_options->items[i], "--mem-per-");
  return asks;
}

// The script takes its paths as arguments, so that no name is ever read by a shell.
static const char SCRIPT[] = "#!/bin/sh\n"
                             "GPULAB_KIT=$2 GPULAB_LABS=${4:-} exec \"$1\" class --plan \"$3\" "
                             "--share \"$SLURM_ARRAY_TASK_ID\"\n";

static ChildOptions submit_command(const Paths *paths, const Plan *plan, size_t share_size,
                                   const StringList *site_options, const char *plan_path) {
  ChildOptions command = {.folder = plan->work};
  StringList *words = &command.arguments;
  list_add_words(words, "sbatch --job-name=gpulab --requeue --open-mode=append "
                        "--output=logs/%A_%a.txt");
  if (!site_asks_for_memory(site_options)) list_add(words, "--mem=4G");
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
  const char *own_labs = getenv(LABS_VARIABLE);
  if (own_labs) list_add(words, own_labs);
  return command;
}

typedef struct {
  uint64_t id;       // 0 for none
  char cluster[256]; // empty for the local one
} SlurmJob;

// Reads "ID" or "ID;CLUSTER". A site's warnings may come before that line.
static SlurmJob job_in(const char *answer) {
  SlurmJob job = {0};
  for (const char *line = answer; *line && !job.id;
       line += strcspn(line, "\n"), line += *line == '\n') {
    char *end;
    uint64_t id = strtoull(line, &end, 10);
    if (end == line || !strchr(";\n", *end)) continue;
    job.id = id;
    if (*end == ';')
      snprintf(job.cluster, sizeof job.cluster, "%.*s", (int)strcspn(end + 1, "\n"), end + 1);
  }
  return job;
}

typedef enum { ARRAY_LIVE, ARRAY_GONE, ARRAY_UNKNOWN } ArrayState;

static ArrayState array_state(const SlurmJob *job, Text *answer) {
  ChildOptions command = {0};
  list_add_words(&command.arguments, "squeue --noheader --array --states=all --format=state=%T");
  list_add_format(&command.arguments, "--jobs=%" PRIu64, job->id);
  if (*job->cluster) list_add_format(&command.arguments, "--clusters=%s", job->cluster);
  if (!ask_slurm(&command, answer))
    return strstr(text_string(answer), "Invalid job id") ? ARRAY_GONE : ARRAY_UNKNOWN;
  StringList states = {0}, final = {0};
  list_add_words(&states, text_string(answer));
  list_add_words(&final, "COMPLETED FAILED CANCELLED TIMEOUT OUT_OF_MEMORY NODE_FAIL BOOT_FAIL "
                         "DEADLINE PREEMPTED");
  bool is_live = false;
  // A heading with the cluster's name, or a warning, may come with the states.
  for (size_t i = 0; i < states.count; i++)
    is_live |= starts_with(states.items[i], "state=") &&
               !list_contains(&final, states.items[i] + strlen("state="));
  list_free(&final);
  list_free(&states);
  return is_live ? ARRAY_LIVE : ARRAY_GONE;
}

// Asks less and less often, as Slurm's manual begs.
static int await_array(const SlurmJob *job, Collector *collect, void *context) {
  const double longest_pause = 30, patience_seconds = 600;
  double started = seconds_now(), last_answer = started;
  for (;;) {
    usleep((useconds_t)(1e6 * fmin(longest_pause, 1 + (seconds_now() - started) / 20)));
    Text answer = {0};
    ArrayState state = array_state(job, &answer);
    if (state != ARRAY_UNKNOWN) last_answer = seconds_now();
    int status = collect(context);
    if (status == EXIT_PASSED && seconds_now() - last_answer > patience_seconds)
      status = fault_error("Slurm does not answer: %s", text_string(&answer));
    text_free(&answer);
    if (status != EXIT_PASSED || state == ARRAY_GONE) return status;
  }
}

int slurm_await_earlier(const Plan *plan, Collector *collect, void *context) {
  enum { MAX_ID_BYTES = 512 };
  char *path = path_join(plan->work, "slurm-job");
  Text text = {0};
  SlurmJob job = job_in(read_file(path, MAX_ID_BYTES, &text) ? text_string(&text) : "");
  if (job.id)
    fprintf(stderr, "Waiting for Slurm job %" PRIu64 "%s%s. It goes on if you stop this.\n", job.id,
            *job.cluster ? " on " : "", job.cluster);
  int status = job.id ? await_array(&job, collect, context) : EXIT_PASSED;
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
  SlurmJob job = job_in(ask_slurm(&command, &answer) ? text_string(&answer) : "");
  char *line = format_string("%" PRIu64 "%s%s\n", job.id, *job.cluster ? ";" : "", job.cluster);
  int status = EXIT_PASSED;
  if (!job.id)
    status = fault_error("Slurm did not take the jobs: %s", text_string(&answer));
  else if (!write_in_work(plan, "slurm-job", line))
    status = fault_error("cannot write to %s: %s", plan->work, strerror(errno));
  free(line);
  text_free(&answer);
  return status;
}

int slurm_run(const Paths *paths, const Plan *plan, const StringList *site_options,
              Collector *collect, void *context) {
  size_t share_size = (plan->tasks.count - 1) / most_array_jobs(site_options) + 1;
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
