#include "grader/course/gradebook/adjustments.h"

#include <string.h>

#include "grader/course/gradebook/entry.h"
#include "grader/result/result.h"

void record_adjustment(Gradebook *book, json_int_t student, const char *lab, const char *kind,
                       json_t *value, const char *why) {
  gradebook_run(book, "INSERT INTO adjustments VALUES (NULL, ?, ?, ?, ?, ?, ?)", "[IIssos]",
                book->run, student, lab, kind, value, why);
}

const json_t *adjustment_in_force(const LabRecord *record, const char *kind) {
  for (size_t i = json_array_size(record->adjustments); i-- > 0;) {
    const json_t *adjustment = json_array_get(record->adjustments, i);
    if (strcmp(text_at(adjustment, "kind"), kind) == 0) return adjustment;
    if (strcmp(text_at(adjustment, "kind"), "restore") == 0) break;
  }
  return NULL;
}

void apply_adjustments(json_t *entry, const LabRecord *record) {
  const json_t *points = adjustment_in_force(record, "points");
  if (!points) return;
  json_object_update(entry, json_object_get(points, "value"));
  json_object_set_new(entry, "adjusted", json_true());
  json_object_set_new(entry, "unfinished", json_null());
  json_object_set_new(entry, "contested", json_null());
  add_note(entry, "The instructor set the points: %s", text_at(points, "why"));
  if (integer_at(json_array_get(record->hand_ins, 0), "run") > integer_at(points, "run"))
    add_note(entry, "They stand, although there is a later hand-in.");
}
