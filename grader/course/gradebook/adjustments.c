#include "grader/course/gradebook/adjustments.h"

#include <string.h>

#include "grader/course/gradebook/entry.h"
#include "grader/course/intake/names.h"
#include "grader/result/result.h"

void record_adjustment(Gradebook *book, json_int_t student, const char *lab, const char *kind,
                       json_t *value, const char *why) {
  gradebook_run(book, "INSERT INTO adjustments VALUES (NULL, ?, ?, ?, ?, ?, ?)", "[IIssos]",
                book->run, student, lab, kind, value, why);
}

const json_t *adjustment_in_force(const LabRecord *record, const char *kind) {
  const char *ended_by = is_one_of(kind, "points excuse") ? "points excuse restore undo"
                         : is_one_of(kind, "restore")     ? "undo"
                                                          : "";
  for (size_t i = json_array_size(record->adjustments); i-- > 0;) {
    const json_t *adjustment = json_array_get(record->adjustments, i);
    if (strcmp(text_at(adjustment, "kind"), kind) == 0) return adjustment;
    if (is_one_of(text_at(adjustment, "kind"), ended_by)) break;
  }
  return NULL;
}

static json_t *value_in_force(const LabRecord *record, const char *kind) {
  return json_object_get(adjustment_in_force(record, kind), "value");
}

void apply_adjustments(json_t *entry, const LabRecord *record) {
  const json_t *points = adjustment_in_force(record, "points"),
               *excuse = adjustment_in_force(record, "excuse");
  const json_t *time = adjustment_in_force(record, "handed-in");
  json_int_t latest_run = integer_at(json_array_get(record->hand_ins, 0), "run");
  if (integer_at(time, "run") > latest_run)
    json_object_update(json_object_get(entry, "hand_in"), json_object_get(time, "value"));
  json_object_set(entry, "written", value_in_force(record, "written"));
  if (points) {
    json_object_update(entry, json_object_get(points, "value"));
    add_note(entry, "The instructor set the points: %s", text_at(points, "why"));
    if (latest_run > integer_at(points, "run"))
      add_note(entry, "They stand, although there is a later hand-in.");
  } else if (excuse) {
    json_object_update_new(entry, json_pack("{sn sn}", "points", "max_points"));
    add_note(entry, "Excused: %s", text_at(excuse, "why"));
  }
  if (points || excuse)
    json_object_update_new(entry, json_pack("{sb sn sn}", points ? "adjusted" : "excused", true,
                                            "unfinished", "contested"));
  const char *comment = text_at(value_in_force(record, "comment"), "text");
  if (*comment) json_object_set_new(entry, "comment", json_string(comment));
}
