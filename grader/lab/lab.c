#include "grader/lab/lab.h"

#include <stdlib.h>

const char *const PART_NAMES[PART_COUNT] = {"correct", "safe", "efficient", "fast"};

bool is_source_file(const char *name) { return ends_with(name, ".cu") || ends_with(name, ".c"); }

bool lab_has_file_ending(const Lab *lab, const char *suffix) {
  for (size_t i = 0; i < lab->files.count; i++)
    if (ends_with(lab->files.items[i], suffix)) return true;
  return false;
}

const char *lab_find_gap(const Lab *lab) {
  if (!lab->title) return "[lab] needs a title";
  if (!lab->header) return "[lab] needs a header";
  if (!lab->is_cuda && !lab_has_file_ending(lab, ".c"))
    return "[lab] files needs a .cu or a .c file";
  if (list_contains(&lab->files, lab->header)) return "[lab] files must not include the header";
  if (lab->points[PART_CORRECT] <= 0) return "[points] correct must be more than 0";
  if (lab->points[PART_EFFICIENT] > 0 && lab->budget_count == 0)
    return "efficient points need at least one [budget NAME]";
  if (lab->budget_count > 0 && !lab->is_cuda) return "only a CUDA lab can have budgets";
  for (size_t i = 0; i < lab->budget_count; i++) {
    const Budget *budget = &lab->budgets[i];
    bool has_counter = budget->counter != COUNTER_COUNT;
    if (has_counter && budget->figure) return "a [budget NAME] has a counter or a figure, not both";
    if (!(has_counter || budget->figure) || budget->most < 0 || !budget->per)
      return "each [budget NAME] needs counter, most and per";
  }
  if (lab->points[PART_FAST] > 0 && !(0 < lab->fast_from && lab->fast_from < lab->fast_full))
    return "fast points need [fast] from and full, with 0 < from < full";
  if (!lab->is_cuda && (lab->fast_is_estimated || lab->most_estimated_ms > 0))
    return "only a CUDA lab has an estimated time";
  if (lab->call_seconds <= 0 || lab->memory_mib <= 0) return "[limits] must be more than 0";
  for (int i = lab_hint_count(lab); i < MAX_HINTS; i++)
    if (lab->hints[i]) return "[hints] are numbered from 1, with no gap";
  return NULL;
}

int lab_hint_count(const Lab *lab) {
  int count = 0;
  while (count < MAX_HINTS && lab->hints[count]) count++;
  return count;
}

void lab_free(Lab *lab) {
  free(lab->name);
  free(lab->folder);
  free(lab->title);
  free(lab->header);
  list_free(&lab->files);
  list_free(&lab->libraries);
  for (size_t i = 0; i < lab->budget_count; i++) {
    free(lab->budgets[i].name);
    free(lab->budgets[i].per);
    free(lab->budgets[i].figure);
    free(lab->budgets[i].advice);
  }
  free(lab->budgets);
  for (size_t i = 0; i < MAX_HINTS; i++) free(lab->hints[i]);
  *lab = (Lab){0};
}
