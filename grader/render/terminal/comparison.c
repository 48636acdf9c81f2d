#include "grader/render/terminal/comparison.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "grader/render/terminal/summary.h"
#include "grader/result/findings/counters_text.h"
#include "grader/result/result.h"

enum { NAME_WIDTH = 44, CELL_WIDTH = 18, CHANGE_WIDTH = 14 };

typedef struct {
  const json_t *a, *b;
} ResultPair;

static void add_row(Text *text, const char *name, const char *a, const char *b,
                    const char *change) {
  text_append(text, "%-*s %*s %*s", NAME_WIDTH, name, CELL_WIDTH, *a ? a : "-", CELL_WIDTH,
              *b ? b : "-");
  if (*change) text_append(text, " %*s", CHANGE_WIDTH, change);
  text_append(text, "\n");
}

static bool has_moved(double a, double b) { return fabs(a - b) > 0.01 * fmax(a, b); }

// What B is beside A, such as "3.5x faster".
static Figure change_cell(double a, double b, const char *lower, const char *higher) {
  Figure figure = {""};
  if (a > 0 && b > 0 && has_moved(a, b))
    snprintf(figure.text, sizeof figure.text, "%.16sx %s",
             format_figure(fmax(a, b) / fmin(a, b)).text, b < a ? lower : higher);
  return figure;
}

static const json_t *timing_labelled(const json_t *timings, const char *label) {
  for (size_t i = 0; i < json_array_size(timings); i++)
    if (strcmp(text_at(json_array_get(timings, i), "label"), label) == 0)
      return json_array_get(timings, i);
  return NULL;
}

// Calls `add` for each label that either array of timings has.
static void for_each_label(Text *text, ResultPair timings,
                           void (*add)(Text *text, const char *label, ResultPair timing)) {
  const json_t *longer =
      json_array_size(timings.a) > json_array_size(timings.b) ? timings.a : timings.b;
  for (size_t i = 0; i < json_array_size(longer); i++) {
    const char *label = text_at(json_array_get(longer, i), "label");
    add(text, label,
        (ResultPair){timing_labelled(timings.a, label), timing_labelled(timings.b, label)});
  }
}

static void add_times(Text *text, const char *label, const char *how, ResultPair timing,
                      Figure (*cell)(const json_t *timing)) {
  char *name = format_string("%s, %s", label, how);
  bool has_one_size = number_at(timing.a, "size") == number_at(timing.b, "size");
  Figure change = change_cell(number_at(timing.a, "seconds"), number_at(timing.b, "seconds"),
                              "faster", "slower");
  add_row(text, name, timing.a ? cell(timing.a).text : "", timing.b ? cell(timing.b).text : "",
          has_one_size || !*change.text ? change.text : "sizes differ");
  free(name);
}

static Figure measured_cell(const json_t *timing) {
  return format_seconds(number_at(timing, "seconds"));
}

static void add_measured(Text *text, const char *label, ResultPair timing) {
  add_times(text, label, "measured", timing, measured_cell);
}

static void add_estimated(Text *text, const char *label, ResultPair timing) {
  add_times(text, label, "estimated", timing, estimated_seconds_cell);
  add_row(text, "  its limit", text_at(timing.a, "limit"), text_at(timing.b, "limit"), "");
}

static void add_estimates(Text *text, ResultPair estimates) {
  const char *card_a = text_at(estimates.a, "card"), *card_b = text_at(estimates.b, "card");
  if (*card_a || *card_b) add_row(text, "estimated for", card_a, card_b, "");
  for_each_label(text,
                 (ResultPair){json_object_get(estimates.a, "timings"),
                              json_object_get(estimates.b, "timings")},
                 add_estimated);
}

static const json_t *trusted_timings(const json_t *result) {
  return result_awaits_timing(result) ? NULL : json_object_get(result, "timings");
}

static double counter_total(const json_t *result, Counter counter) {
  const json_t *lines = json_object_get(result, "counters");
  double total = 0;
  for (size_t i = 0; i < json_array_size(lines); i++)
    total += number_at(json_array_get(lines, i), counter_name(counter));
  return total;
}

static void add_counters(Text *text, ResultPair results, const Palette *palette) {
  if (counter_total(results.a, COUNTER_INSTRUCTIONS) == 0 ||
      counter_total(results.b, COUNTER_INSTRUCTIONS) == 0)
    return;
  Text rows = {0};
  for (Counter counter = 0; counter < COUNTER_COUNT; counter++) {
    double a = counter_total(results.a, counter), b = counter_total(results.b, counter);
    if (has_moved(a, b))
      add_row(&rows, counter_description(counter), format_figure(a).text, format_figure(b).text,
              change_cell(a, b, "fewer", "more").text);
  }
  text_append(text, "\n%s%s%s\n%s", palette->bold,
              rows.length > 0 ? "Counters that moved, in the cases that the budgets count"
                              : "No counter moved by more than 1%.",
              palette->reset, text_string(&rows));
  text_free(&rows);
}

void render_comparison(Text *text, const json_t *a, const json_t *b, const Palette *palette) {
  text_append(text, "%s", palette->bold);
  add_row(text, text_at(b, "lab"), "A", "B", "B is");
  text_append(text, "%s", palette->reset);
  add_row(text, "verdict", text_at(a, "verdict"), text_at(b, "verdict"), "");
  add_row(text, "points", points_cell(a).text, points_cell(b).text, "");
  for_each_label(text, (ResultPair){trusted_timings(a), trusted_timings(b)}, add_measured);
  add_estimates(text, (ResultPair){json_object_get(a, "estimate"), json_object_get(b, "estimate")});
  add_counters(text, (ResultPair){a, b}, palette);
}
