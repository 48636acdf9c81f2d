#include "grader/course/gradebook/term.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/base/memory.h"
#include "grader/course/gradebook/course_file.h"
#include "grader/course/gradebook/entry.h"
#include "grader/course/gradebook/gradebook.h"
#include "grader/course/intake/times.h"
#include "grader/result/result.h"

typedef struct {
  json_t *entry;
  const json_t *rules;  // the lab's
  const char *due_text; // for this student, or ""
  double due, weight, share;
} CountedLab;

static void set_points(json_t *entry, const char *key, double points) {
  json_object_set_new(entry, key, json_of_number(round(points * 100) / 100));
}

static void await(json_t *entry, json_t *why) { json_object_set_new(entry, "awaits", why); }

static void add_written(json_t *entry, double worth) {
  if (worth == 0 || !is_set_at(entry, "points")) return;
  const json_t *written = json_object_get(entry, "written");
  double earned =
      written ? worth * number_at(written, "points") / number_at(written, "max_points") : 0;
  set_points(entry, "points", number_at(entry, "points") + earned);
  set_points(entry, "max_points", number_at(entry, "max_points") + worth);
  if (written)
    add_note(entry, "Written answers: %g of %g.", earned, worth);
  else
    await(entry, json_string("its written answers have no points yet"));
}

// NAN if the platform knows the time and has not told.
static double time_handed_in(const CountedLab *lab, const char *zone) {
  const json_t *hand_in = json_object_get(lab->entry, "hand_in");
  if (*text_at(hand_in, "time")) return parse_time(text_at(hand_in, "time"), zone);
  bool is_unknown =
      is_set_at(hand_in, "marked_late") || strcmp(text_at(hand_in, "platform"), "moodle") == 0;
  return is_unknown ? NAN : lab->due;
}

static void charge_lateness(const CountedLab *lab, const json_t *rules, int *grace_left) {
  json_t *entry = lab->entry;
  const char *zone = text_at(rules, "time_zone");
  if (!*lab->due_text) return;
  if (!is_set_at(entry, "points") && !is_set_at(entry, "handed_in") &&
      lab->due > (double)time(NULL))
    await(entry, json_sprintf("it is not due until %s", lab->due_text));
  if (number_at(entry, "points") == 0 || number_at(rules, "late_penalty") == 0) return;
  double handed_in = time_handed_in(lab, zone);
  if (isnan(handed_in)) {
    await(entry, json_string("it may be late, and when it was handed in is not known"));
    return;
  }
  int days = days_late(lab->due, handed_in, zone),
      forgiven = days < *grace_left ? days : *grace_left;
  if (days == 0) return;
  *grace_left -= forgiven;
  double penalty =
      fmin(number_at(entry, "points"), number_at(entry, "max_points") * (days - forgiven) *
                                           number_at(rules, "late_penalty") / 100);
  set_points(entry, "points", number_at(entry, "points") - penalty);
  json_object_set_new(entry, "late",
                      json_pack("{si si so}", "days", days, "grace_days", forgiven, "penalty",
                                json_of_number(penalty)));
  add_note(entry, "Days late: %d. Grace days used: %d, leaving %d. Points taken off: %g.", days,
           forgiven, *grace_left, penalty);
}

// Labs with no date come last.
static int by_due_date(const void *left, const void *right) {
  const CountedLab *one = left, *other = right;
  if (one->due != other->due) return one->due < other->due ? -1 : 1;
  return strcmp(text_at(one->entry, "lab"), text_at(other->entry, "lab"));
}

// Of two equal shares, the one that weighs more is dropped first.
static int by_share(const void *left, const void *right) {
  const CountedLab *one = left, *other = right;
  if (one->share != other->share) return one->share < other->share ? -1 : 1;
  return one->weight != other->weight ? (one->weight > other->weight ? -1 : 1)
                                      : by_due_date(left, right);
}

static json_t *total_of(CountedLab *labs, size_t lab_count, size_t drops) {
  size_t count = 0, missing = 0;
  bool is_decided = true;
  for (size_t i = 0; i < lab_count; i++) {
    const json_t *entry = labs[i].entry;
    if (labs[i].weight == 0 || is_set_at(entry, "excused")) continue;
    is_decided &= !why_not_final(entry);
    missing += !is_set_at(entry, "points");
    labs[i].share = number_at(entry, "max_points") > 0
                        ? number_at(entry, "points") / number_at(entry, "max_points")
                        : 0;
    labs[count++] = labs[i];
  }
  qsort(labs, count, sizeof *labs, by_share);
  json_t *dropped = json_array();
  double earned = 0, weights = 0;
  for (size_t i = 0; i < count && is_decided; i++) {
    bool is_dropped = i < drops && i + 1 < count;
    if (is_dropped) json_array_append(dropped, json_object_get(labs[i].entry, "lab"));
    if (is_dropped) missing -= !is_set_at(labs[i].entry, "points");
    earned += is_dropped ? 0 : labs[i].weight * labs[i].share;
    weights += is_dropped ? 0 : labs[i].weight;
  }
  return json_pack("{so so sI}", "percent", json_of_number(100 * earned / weights), "dropped",
                   dropped, "missing", (json_int_t)missing);
}

json_t *apply_course(const json_t *course, json_int_t student, json_t *entries) {
  const json_t *rules = course_rules(course);
  const json_t *own = json_object_get(json_object_get(course, "by_student"), row_key(student).text);
  size_t count = json_array_size(entries);
  CountedLab *labs = allocate(count, sizeof *labs);
  for (size_t i = 0; i < count; i++) {
    CountedLab *lab = &labs[i];
    lab->entry = json_array_get(entries, i);
    const char *name = text_at(lab->entry, "lab");
    lab->rules = lab_rules(course, name);
    lab->weight = json_object_get(lab->rules, "weight") ? number_at(lab->rules, "weight") : 1;
    lab->due_text = is_set_at(own, name) ? text_at(own, name) : text_at(lab->rules, "due");
    lab->due = *lab->due_text ? parse_time(lab->due_text, text_at(rules, "time_zone")) : INFINITY;
  }
  qsort(labs, count, sizeof *labs, by_due_date);
  int grace_left = (int)number_at(json_object_get(own, "grace_days") ? own : rules, "grace_days");
  for (size_t i = 0; i < count; i++) {
    if (is_set_at(labs[i].entry, "adjusted") || is_set_at(labs[i].entry, "excused")) continue;
    add_written(labs[i].entry, number_at(labs[i].rules, "written"));
    charge_lateness(&labs[i], rules, &grace_left);
  }
  json_t *total = total_of(labs, count, (size_t)number_at(rules, "drop_lowest"));
  free(labs);
  return total;
}
