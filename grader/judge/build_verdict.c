#include "grader/judge/build_verdict.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/lab/libraries.h"
#include "grader/os/files.h"

// The first library that the code includes; others may only have come with that one.
static const char *forbidden_library(const Job *job) {
  const StringList *included = &job->checked.included;
  const char *library = NULL;
  for (size_t i = 0; i < included->count && !library; i++)
    library = forbidden_library_of(included->items[i], &job->lab->libraries);
  return library;
}

// Where no sandbox hides them, the kit's solutions and other copies of the lab's files, such as
// another student's, can be reached by their paths.
static bool is_others_work(const Job *job, const char *included) {
  char *path = realpath(included, NULL), *snapshot = realpath(job->submission.snapshot, NULL);
  char *solutions_here = path_folder(job->lab->solution),
       *solutions = realpath(solutions_here, NULL);
  char *in_any_kit = format_string("/solutions/%s/", job->lab->name);
  bool is_others = path && !path_below(path, snapshot) &&
                   (path_below(path, solutions) || strstr(path, in_any_kit) ||
                    (is_source_file(path) && list_contains(&job->lab->files, path_name(path))));
  free(in_any_kit);
  free(solutions);
  free(solutions_here);
  free(snapshot);
  free(path);
  return is_others;
}

static bool includes_others_work(const Job *job, const Build *build) {
  for (size_t i = 0; i < build->included.count; i++)
    if (is_others_work(job, build->included.items[i])) return true;
  return false;
}

// The first line that speaks of an error, or else the last.
static void explain_build_fault(const char *log, Text *explanation) {
  size_t end = strlen(log);
  while (end > 0 && log[end - 1] == '\n') end--;
  const char *error = strstr(log, "error"), *line = error ? error : log + end;
  while (line > log && line[-1] != '\n') line--;
  char *cause = format_string("%.*s", (int)strcspn(line, "\n"), line);
  text_append(explanation, "The grader could not build this lab: ");
  source_append_clean(explanation, *cause ? cause : "the compiler failed, and printed nothing");
  free(cause);
}

static void fail_build(Job *job, const Build *build) {
  const char *log = text_string(&build->log);
  Outcome *whole = &job->evidence.whole;
  if (build->status == BUILD_FAULT)
    explain_build_fault(log, outcome_fail(whole, VERDICT_FAULT, NULL));
  else if (build->status == BUILD_LINK_ERROR)
    text_append(outcome_fail(whole, VERDICT_COMPILE_ERROR, NULL), "The code does not link.");
  else
    text_append(outcome_fail(whole, VERDICT_COMPILE_ERROR, NULL), "The code does not compile.");
  text_free(&job->evidence.compiler_log);
  submission_quote_output(&job->submission, log, &job->evidence.compiler_log);
}

// Code that builds for the GPU but not for the emulator is no mistake of the student's.
static void judge_checked_build(Job *job) {
  if (job->checked.status == BUILD_DONE) return;
  const Backend *backend = job->checked_on;
  bool may_lack_something = backend->unsupported_in_log && job->checked.status != BUILD_FAULT;
  char *unsupported =
      may_lack_something ? backend->unsupported_in_log(text_string(&job->checked.log)) : NULL;
  if (job->hardware.program && may_lack_something)
    job->evidence.was_not_emulated = true;
  else if (unsupported && job->hardware.sources.count == 0)
    submission_quote_output(&job->submission, unsupported,
                            outcome_fail(&job->evidence.whole, VERDICT_UNSUPPORTED, NULL));
  else
    fail_build(job, &job->checked);
  free(unsupported);
}

void judge_builds(Job *job) {
  Outcome *whole = &job->evidence.whole;
  if (includes_others_work(job, &job->checked) || includes_others_work(job, &job->hardware)) {
    text_append(outcome_fail(whole, VERDICT_REFUSED, NULL),
                "The code includes a solution that was not handed in: the work is yours to write.");
    return;
  }
  const char *library = forbidden_library(job);
  // Where only the GPU's build works, the other's errors are none of the student's business.
  const Build *shown =
      job->hardware.program && !job->checked.program ? &job->hardware : &job->checked;
  submission_quote_output(&job->submission, text_string(&shown->log), &job->evidence.compiler_log);
  if (library)
    text_append(outcome_fail(whole, VERDICT_REFUSED, NULL),
                "The code includes %s, which this lab does not allow: the work is yours to write.",
                library);
  else if (job->check.status != BUILD_DONE)
    fail_build(job, &job->check);
  else
    judge_checked_build(job);
  if (whole->verdict == VERDICT_PASS && job->hardware.status != BUILD_DONE)
    fail_build(job, &job->hardware);
}
