#include "grader/result/score.h"

#include <math.h>

bool budget_is_met(const Budget *budget, const BudgetEvidence *evidence) {
  return evidence->is_charged && budget->least <= evidence->least_spent &&
         evidence->spent <= budget->most;
}

double fast_fraction(const Lab *lab, double share) {
  if (!(share > lab->fast_from)) return 0;
  return fmin(1, log(share / lab->fast_from) / log(lab->fast_full / lab->fast_from));
}

static Verdict lab_verdict(const Evidence *evidence) {
  const Outcome *worst = &evidence->whole;
  for (size_t i = 0; i < evidence->task_count; i++)
    worst = worse_outcome(worst, task_outcome(&evidence->tasks[i]));
  return worst->verdict;
}

// The share of tasks that ended no worse than `worst`, which is a pass or unsafe.
static double task_fraction(const Lab *lab, const Evidence *evidence, Verdict worst) {
  if (evidence->whole.verdict != VERDICT_PASS || evidence->task_count == 0) return 0;
  double good = 0, all = 0;
  for (size_t i = 0; i < evidence->task_count; i++) {
    Verdict verdict = task_outcome(&evidence->tasks[i])->verdict;
    double weight = lab_task_weight(lab, evidence->tasks[i].name);
    if (verdict == VERDICT_PASS || verdict == worst) good += weight;
    all += weight;
  }
  return good / all;
}

static bool is_one_block_at_a_time(const Estimates *kernels) {
  for (size_t i = 0; i < kernels->count; i++)
    if (kernels->kernels[i].longest.blocks > 1) return false;
  return true;
}

// One well-tuned block can be as quick as a plain version that uses the whole card.
double bound_ms(const Lab *lab, const EstimatedTiming *timing) {
  return lab->most_estimated_ms / (is_one_block_at_a_time(&timing->kernels) ? 10 : 1);
}

const EstimatedTiming *timing_beyond_bound(const Lab *lab, const Evidence *evidence) {
  const LabEstimate *estimate = &evidence->reference;
  for (size_t i = 0; i < estimate->timing_count && lab->most_estimated_ms > 0; i++)
    if (1e3 * estimate->timings[i].run.timing.seconds > bound_ms(lab, &estimate->timings[i]))
      return &estimate->timings[i];
  return NULL;
}

static double budget_fraction(const Lab *lab, const Evidence *evidence) {
  if (timing_beyond_bound(lab, evidence)) return 0;
  size_t met = 0;
  for (size_t i = 0; i < lab->budget_count; i++)
    met += budget_is_met(&lab->budgets[i], &evidence->budgets[i]);
  return met ? (double)met / (double)lab->budget_count : 0;
}

static double timing_fraction(const Lab *lab, const Evidence *evidence) {
  if (evidence->ran_out_of_time || lab->points[PART_FAST] <= 0) return 0;
  double fraction = 0;
  for (size_t i = 0; i < evidence->timing_count; i++)
    fraction += fast_fraction(lab, evidence->timings[i].share) / (double)evidence->timing_count;
  return fraction;
}

// A lower bound on the time shows only that the code is slow, so it earns nothing.
static double estimate_fraction(const Lab *lab, const LabEstimate *estimate) {
  double fraction = 0;
  for (size_t i = 0; i < estimate->timing_count && lab->points[PART_FAST] > 0; i++)
    if (!estimate->timings[i].is_lower_bound)
      fraction +=
          fast_fraction(lab, estimate->timings[i].run.share) / (double)estimate->timing_count;
  return fraction;
}

static double measured_speedup(const Evidence *evidence) {
  double serial = 0, own = 0;
  for (size_t i = 0; i < evidence->timing_count; i++) {
    const Timing *timing = &evidence->timings[i].timing;
    serial += timing->serial_seconds;
    if (timing->serial_seconds > 0) own += timing->seconds;
  }
  return own > 0 && evidence->doubt == DOUBT_NONE ? serial / own : 0;
}

static double to_hundredths(double points) { return round(points * 100) / 100; }

static PartScore score_part(const Lab *lab, Part part, PartState state, double fraction) {
  if (state == PART_NOT_MEASURED) return (PartScore){.state = state};
  double points = state == PART_SCORED ? to_hundredths(lab->points[part] * fraction) : 0;
  return (PartScore){state, points, to_hundredths(lab->points[part])};
}

Score score_lab(const Lab *lab, const Evidence *evidence, bool can_time) {
  Score score = {.verdict = lab_verdict(evidence)};
  bool is_clean = score.verdict == VERDICT_PASS, is_graded = verdict_is_grade(score.verdict);
  PartState first_two = is_graded ? PART_SCORED : PART_NOT_MEASURED;
  PartState last_two = is_clean || !is_graded ? first_two : PART_LOCKED;
  const LabEstimate *estimate = &evidence->reference;
  bool by_estimate = lab->fast_is_estimated;
  bool is_timed = by_estimate ? estimate->timing_count > 0 || !is_clean
                              : can_time && evidence->doubt == DOUBT_NONE;
  bool is_doubted = by_estimate ? estimate->failure.length > 0 : evidence->doubt != DOUBT_NONE;

  score.parts[PART_CORRECT] =
      score_part(lab, PART_CORRECT, first_two, task_fraction(lab, evidence, VERDICT_UNSAFE));
  score.parts[PART_SAFE] =
      score_part(lab, PART_SAFE, first_two, task_fraction(lab, evidence, VERDICT_PASS));
  score.parts[PART_EFFICIENT] =
      score_part(lab, PART_EFFICIENT, evidence->was_not_emulated ? PART_NOT_MEASURED : last_two,
                 is_clean ? budget_fraction(lab, evidence) : 0);
  score.parts[PART_FAST] =
      score_part(lab, PART_FAST, is_timed ? last_two : PART_NOT_MEASURED,
                 by_estimate ? estimate_fraction(lab, estimate) : timing_fraction(lab, evidence));
  for (Part part = 0; part < PART_COUNT; part++) {
    score.points = to_hundredths(score.points + score.parts[part].points);
    score.max_points = to_hundredths(score.max_points + score.parts[part].max_points);
  }
  if (is_clean) score.speedup = measured_speedup(evidence);
  score.awaits_timing = is_clean && is_doubted && lab->points[PART_FAST] > 0;
  return score;
}
