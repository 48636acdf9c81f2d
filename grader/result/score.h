// The grading rules: from evidence to a verdict and points. docs/grading.md states them in words.
#pragma once

#include "grader/result/evidence.h"

typedef enum {
  PART_SCORED,
  PART_LOCKED,       // scores 0 until Correct and Safe are clean
  PART_NOT_MEASURED, // leaves the maximum
} PartState;

typedef struct {
  PartState state;
  double points, max_points;
} PartScore;

typedef struct {
  Verdict verdict;
  PartScore parts[PART_COUNT];
  double points, max_points;
  double speedup; // 0 where none was measured
  bool awaits_timing;
} Score;

// `can_time` says whether this machine has the hardware that the lab is timed on.
Score score_lab(const Lab *lab, const Evidence *evidence, bool can_time);

bool budget_is_met(const Budget *budget, const BudgetEvidence *evidence);

// The lab's bound on this case: a tenth of most_ms if no kernel has more than one block.
double bound_ms(const Lab *lab, const EstimatedTiming *timing);

// The first timed case whose estimated time on an H100 is beyond the lab's bound, or NULL.
const EstimatedTiming *timing_beyond_bound(const Lab *lab, const Evidence *evidence);

// From 0 to 1. Between the lab's two shares, each doubling of speed earns the same.
double fast_fraction(const Lab *lab, double share);
