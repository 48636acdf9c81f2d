#include "grader/render/terminal/advice.h"

#include <string.h>

#include "common/base/memory.h"
#include "grader/result/result.h"

// By words of trial/mismatch.c. The first that fits counts.
static const struct {
  const char *first, *second, *advice;
} PATTERNS[] = {
    {"The last ", "never written",
     "The end of the array was left out. Is the number of blocks rounded up, and is every size "
     "given in bytes?"},
    {"one in every", "",
     "The errors repeat with a period. What is special about the first or last thread of a block?"},
    {"all within rows", "",
     "The errors lie in one part of the matrix. Check the edges, and that rows and columns are not "
     "swapped."},
    {"never written", "",
     "Nothing wrote those elements. Is the work started at all, and is its result copied back?"},
    {"NaN", "", "A NaN spreads from memory that nothing has set, or from 0 / 0 or an overflow."},
    {"not accurate enough", "",
     "The method is right, but loses digits. Look for a fast intrinsic or a long chain of "
     "additions."},
    {"is an input", "", "Leave the inputs alone: work in the output, or in memory of your own."},
};

static bool advise_on_findings(Text *advice, const json_t *result) {
  size_t index;
  const json_t *finding;
  json_array_foreach (json_object_get(result, "findings"), index, finding) {
    if (strcmp(text_at(finding, "severity"), "error") != 0) continue;
    text_append(advice, "Start with line %.0f: %s. %s", number_at(finding, "line"),
                text_at(finding, "message"), text_at(finding, "remedy"));
    return true;
  }
  return false;
}

static void advise_on_tasks(Text *advice, const json_t *result) {
  size_t index;
  const json_t *task;
  json_array_foreach (json_object_get(result, "tasks"), index, task) {
    if (verdict_at(task) == VERDICT_PASS) continue;
    const char *explanation = text_at(task, "explanation");
    text_append(advice, "%s first fails with %s.", text_at(task, "name"), text_at(task, "case"));
    for (size_t i = 0; i < COUNT_OF(PATTERNS); i++) {
      if (!strstr(explanation, PATTERNS[i].first) || !strstr(explanation, PATTERNS[i].second))
        continue;
      text_append(advice, " %s", PATTERNS[i].advice);
      return;
    }
    text_append(advice, " Follow your code through that case on paper.");
    return;
  }
}

static const char *slowest_kernels_limit(const json_t *result) {
  const json_t *timings = json_object_get(json_object_get(result, "estimate"), "timings");
  const json_t *slowest = NULL, *kernel;
  size_t index;
  json_array_foreach (json_object_get(json_array_get(timings, 0), "kernels"), index, kernel) {
    if (number_at(kernel, "seconds") > number_at(slowest, "seconds")) slowest = kernel;
  }
  return text_at(slowest, "explanation");
}

static void advise_on_cost(Text *advice, const json_t *result) {
  size_t index;
  const json_t *budget;
  json_array_foreach (json_object_get(result, "budgets"), index, budget) {
    if (is_set_at(budget, "met")) continue;
    text_append(advice, "The code is right, but spends too many %s. %s",
                text_at(budget, "description"), text_at(budget, "advice"));
    return;
  }
  if (number_at(result, "points") >= number_at(result, "max_points")) return;
  const char *limit = slowest_kernels_limit(result);
  text_append(advice, "The code is right. What is left is speed%s%s",
              *limit ? ". " : ": see the handout's last steps.", limit);
}

void advise_on_result(Text *advice, const json_t *result) {
  Verdict verdict = verdict_at(result);
  if (verdict == VERDICT_COMPILE_ERROR)
    text_append(
        advice,
        "Mend the compiler's first error only, and grade again: the others often follow from it.");
  else if (verdict == VERDICT_PASS)
    advise_on_cost(advice, result);
  else if (verdict_is_grade(verdict) && !advise_on_findings(advice, result))
    advise_on_tasks(advice, result);
}
