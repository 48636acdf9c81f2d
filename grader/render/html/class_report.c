#include "grader/render/html/class_report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/render/html/chart.h"
#include "grader/render/html/html.h"
#include "grader/render/terminal/summary.h"
#include "grader/result/result.h"

enum { TOP_COUNT = 10 };

static const json_t *result_in(const json_t *entry) { return json_object_get(entry, "result"); }

// Something to be put in order: by `rank`, largest first, and then by name.
typedef struct {
  const char *name;
  double rank;
  const json_t *result;
} Ranked;

static int compare_ranked(const void *a, const void *b) {
  const Ranked *left = a, *right = b;
  if (left->rank != right->rank) return left->rank < right->rank ? 1 : -1;
  return strcmp(left->name, right->name);
}

// Returns how many of the sorted items to show.
static size_t keep_top(Ranked *items, size_t count) {
  if (count > 0) qsort(items, count, sizeof *items, compare_ranked);
  return count < TOP_COUNT ? count : TOP_COUNT;
}

static void append_distribution(Text *page, const json_t *entries) {
  size_t counts[HISTOGRAM_BARS] = {0}, graded = 0, passed = 0, index;
  double total_share = 0;
  const json_t *entry;
  json_array_foreach (entries, index, entry) {
    const json_t *result = result_in(entry);
    if (number_at(result, "max_points") <= 0) continue;
    double share = number_at(result, "points") / number_at(result, "max_points");
    counts[(size_t)fmax(0, fmin(HISTOGRAM_BARS - 1, share * HISTOGRAM_BARS + 1e-9))]++;
    total_share += share;
    graded++;
    passed += verdict_at(result) == VERDICT_PASS;
  }
  if (graded == 0) return;
  char *title = format_string("%zu graded, %zu passed, mean %.0f%%", graded, passed,
                              100 * total_share / (double)graded);
  draw_histogram(page, title, counts);
  free(title);
}

// Adds each of a result's mistakes as a key, so that one student counts once for it.
static void collect_mistakes(const json_t *result, json_t *mistakes) {
  StringList names = {0};
  Verdict verdict = verdict_at(result);
  size_t index;
  const json_t *item;
  if (is_set_at(result, "explanation") && verdict_is_grade(verdict))
    list_add(&names, verdict_name(verdict));
  json_array_foreach (json_object_get(result, "tasks"), index, item) {
    if (verdict_at(item) > VERDICT_UNSAFE && verdict_is_grade(verdict_at(item)))
      list_add_format(&names, "%s: %s", text_at(item, "name"), text_at(item, "verdict"));
  }
  json_array_foreach (json_object_get(result, "findings"), index, item)
    list_add_format(&names, "%s: %s", text_at(item, "severity"), text_at(item, "kind"));
  json_array_foreach (json_object_get(result, "budgets"), index, item) {
    if (!is_set_at(item, "met"))
      list_add_format(&names, "too many %s", text_at(item, "description"));
  }
  for (size_t i = 0; i < names.count; i++)
    json_object_set_new(mistakes, names.items[i], json_true());
  list_free(&names);
}

static void append_mistakes(Text *page, const json_t *entries) {
  json_t *counts = json_object(), *value;
  const char *name;
  for (size_t i = 0; i < json_array_size(entries); i++) {
    json_t *own = json_object();
    collect_mistakes(result_in(json_array_get(entries, i)), own);
    json_object_foreach (own, name, value)
      json_object_set_new(counts, name, json_real(number_at(counts, name) + 1));
    json_decref(own);
  }
  Ranked *mistakes = NULL;
  size_t count = 0;
  json_object_foreach (counts, name, value) {
    *APPEND(mistakes, count) = (Ranked){name, json_number_value(value), NULL};
  }
  count = keep_top(mistakes, count);
  if (count > 0) html_begin_table(page, (const char *[]){"Commonest mistakes", "Students", NULL});
  for (size_t i = 0; i < count; i++) {
    Figure students = format_figure(mistakes[i].rank);
    html_row(page, (const char *[]){mistakes[i].name, students.text, NULL});
  }
  if (count > 0) html_end_table(page);
  free(mistakes);
  json_decref(counts);
}

// Points come first. Among equals it is the share of the ceiling, which allows for different
// cards, or where nothing was timed, how little of the budgets was spent.
static double standing(const json_t *result) {
  double merit = number_at(json_array_get(json_object_get(result, "timings"), 0), "share");
  const json_t *budget = json_array_get(json_object_get(result, "budgets"), 0);
  if (merit == 0 && budget) merit = 1 / (1 + number_at(budget, "spent"));
  return number_at(result, "points") + 0.001 * fmin(merit, 5);
}

static void append_leaderboard(Text *page, const json_t *entries) {
  Ranked *leaders = NULL;
  size_t count = 0, index;
  const json_t *entry;
  json_array_foreach (entries, index, entry) {
    const json_t *result = result_in(entry);
    if (verdict_at(result) == VERDICT_PASS &&
        json_array_size(json_object_get(result, "review")) == 0)
      *APPEND(leaders, count) = (Ranked){text_at(entry, "student"), standing(result), result};
  }
  count = keep_top(leaders, count);
  if (count > 0) html_begin_table(page, (const char *[]){"Leaderboard", "Points", "Speedup", NULL});
  for (size_t i = 0; i < count; i++) {
    Figure points = points_cell(leaders[i].result), speedup = speedup_cell(leaders[i].result);
    html_row(page, (const char *[]){leaders[i].name, points.text, speedup.text, NULL});
  }
  if (count > 0) html_end_table(page);
  free(leaders);
}

static void append_reviews(Text *page, const json_t *entries) {
  html_element(page, "h2", "For review");
  size_t index, reason_index, count = 0;
  const json_t *entry, *reason;
  json_array_foreach (entries, index, entry) {
    const json_t *result = result_in(entry);
    Text reasons = {0};
    if (!is_set_at(result, "points"))
      text_append(&reasons, "Not graded: %s. ", text_at(result, "verdict"));
    json_array_foreach (json_object_get(result, "review"), reason_index, reason)
      text_append(&reasons, "%s ", json_is_string(reason) ? json_string_value(reason) : "");
    if (reasons.length == 0) continue;
    if (count++ == 0) html_begin_table(page, (const char *[]){"Student", "Lab", "Why", NULL});
    html_row(page, (const char *[]){text_at(entry, "student"), text_at(result, "lab"),
                                    text_string(&reasons), NULL});
    text_free(&reasons);
  }
  if (count > 0)
    html_end_table(page);
  else
    html_element(page, "p", "Nothing is flagged.");
}

static int compare_names(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

void write_class_report(Text *page, const json_t *entries) {
  json_t *by_lab = json_object(), *entry;
  StringList labs = {0};
  size_t index;
  json_array_foreach (entries, index, entry) {
    const char *lab = text_at(result_in(entry), "lab");
    if (!json_object_get(by_lab, lab)) {
      list_add(&labs, lab);
      json_object_set_new(by_lab, lab, json_array());
    }
    json_array_append(json_object_get(by_lab, lab), entry);
  }
  if (labs.count > 0) qsort(labs.items, labs.count, sizeof *labs.items, compare_names);
  html_begin(page, "The class");
  append_reviews(page, entries);
  for (size_t i = 0; i < labs.count; i++) {
    const json_t *own = json_object_get(by_lab, labs.items[i]);
    html_element(page, "h2", labs.items[i]);
    text_append(page, "<div class=\"charts\">\n");
    append_distribution(page, own);
    append_mistakes(page, own);
    append_leaderboard(page, own);
    text_append(page, "</div>\n");
  }
  html_end(page);
  list_free(&labs);
  json_decref(by_lab);
}
