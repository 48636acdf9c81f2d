#include "grader/judge/lab_faults.h"

#include <strings.h>

static bool has_task(const LabCheck *check, const char *name) {
  for (size_t i = 0; i < MAX_TASKS && check->tasks[i].run; i++)
    if (strcasecmp(check->tasks[i].name, name) == 0) return true;
  return false;
}

const char *find_disagreement(const Lab *lab, const LabCheck *check, const LabCheck *hidden) {
  if (lab_has_hidden_cases_here(lab) && !hidden) return "hidden/check.c has no HIDDEN_CHECK";
  for (size_t i = 0; hidden && i < MAX_TASKS && hidden->tasks[i].name; i++)
    if (!has_task(check, hidden->tasks[i].name))
      return "hidden/check.c has a task that check.c lacks";
  for (size_t i = 0; i < lab->task_count; i++)
    if (!has_task(check, lab->tasks[i].name)) return "lab.ini has a task that check.c lacks";
  for (size_t i = 0; i < MAX_TASKS && check->tasks[i].run; i++)
    if (lab_task_weight(lab, check->tasks[i].name) == 0)
      return "lab.ini gives points to only some of its tasks";
  return NULL;
}

const char *find_omission(const Job *job) {
  const Evidence *evidence = &job->evidence;
  if (evidence->task_count == 0) return job->only_task ? "has no task of that name" : "has no task";
  if (!evidence_is_clean(evidence) || job->only_task) return NULL;
  for (size_t i = 0; i < job->lab->budget_count && !evidence->was_not_emulated; i++)
    if (!evidence->budgets[i].is_charged) return "never charges one of the budgets of lab.ini";
  bool needs_estimate = job->lab->fast_is_estimated || job->lab->most_estimated_ms > 0;
  if (needs_estimate && !job->skips_estimate && !evidence->was_not_emulated &&
      evidence->reference.timing_count == 0 && evidence->reference.failure.length == 0)
    return "scores no timing to estimate";
  bool owes_timing = job->lab->points[PART_FAST] > 0 && job->hardware.program && !job->is_untimed &&
                     !evidence->ran_out_of_time;
  return owes_timing && evidence->timing_count == 0 ? "scores no timing for the Fast points" : NULL;
}
