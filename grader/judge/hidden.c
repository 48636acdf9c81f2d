#include "grader/judge/hidden.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "grader/judge/trial/run.h"

// A finding's own words have indices and sizes in them.
static void add_bare_findings(Findings *findings, const Findings *hidden) {
  for (const Finding *each = hidden->items; each < hidden->items + hidden->count; each++) {
    if (each->is_warning) continue;
    Finding bare = finding_make(each->kind, each->place, "this happens in a hidden case");
    finding_set_other(&bare, each->other);
    findings_add(findings, bare);
  }
}

static void tell_of_failure(Outcome *outcome, const Outcome *hidden, bool reveals) {
  Text *explanation = outcome_fail(outcome, hidden->verdict, hidden->failing_case);
  if (!explanation) return;
  if (reveals || hidden->verdict == VERDICT_FAULT)
    text_append(explanation, "%s", text_string(&hidden->explanation));
  else
    text_append(explanation, "Its data is not shown. Read again what the lab allows as input.");
  if (reveals) text_append(&outcome->printed, "%s", text_string(&hidden->printed));
}

size_t run_hidden_cases(Subject subject, Pass pass, const Task *task, bool reveals,
                        Outcome *outcome) {
  void (*run)(Trial * trial) = pass.is_large ? task->run_large : task->run;
  if (!run) return 0;
  // Notes, counters and curves would all speak of the data, so they go to evidence of their own.
  Evidence *shown = subject.evidence, apart = {.hidden_case_count = shown->hidden_case_count};
  apart.budgets = allocate(subject.lab->budget_count, sizeof *apart.budgets);
  subject.evidence = &apart;
  pass.is_hidden = true;
  bool is_open =
      outcome->verdict == VERDICT_PASS || (outcome->verdict == VERDICT_UNSAFE && !pass.is_large);
  Outcome hidden = {.verdict = is_open ? VERDICT_PASS : VERDICT_WRONG};
  char *name = format_string("%s, hidden%s", task->name, pass.is_large ? " and large" : "");
  free(trial_run(subject, pass, name, run, &hidden));

  if (is_open && pass.is_large && hidden.met_time_limit)
    list_add_format(&shown->review, "%s was too slow to be checked with %s.", task->name,
                    hidden.failing_case);
  else if (is_open && hidden.verdict != VERDICT_PASS)
    tell_of_failure(outcome, &hidden, reveals);
  (reveals ? findings_merge : add_bare_findings)(&shown->findings, &apart.findings);
  for (size_t i = 0; i < apart.review.count; i++)
    list_add_new(&shown->review, apart.review.items[i]);
  size_t count = apart.hidden_case_count - shown->hidden_case_count;
  free(name);
  outcome_free(&hidden);
  evidence_free(&apart, subject.lab);
  return count;
}
