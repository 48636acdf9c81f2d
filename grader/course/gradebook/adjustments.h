// The instructor's own decisions about a grade. They outlast regrades and new hand-ins.
//
//   kind        value
//   points      {"points", "max_points"}, in place of all else
//   excuse      {}: the lab does not count
//   restore     {"grade"}: that earlier grade stands again, until a new hand-in
//   undo        {}: none of those three holds any longer
//   written     {"points", "max_points"}, for the written answers
//   comment     {"text"}
//   handed-in   {"time"}, of the hand-in that stands
//   file        {"path", "files", "chosen"}: which to grade of the sources with that joint hash
//
// Of points and an excuse the later holds, and a restoration ends both.
#pragma once

#include "grader/course/gradebook/record.h"

// `value` is taken over.
void record_adjustment(Gradebook *book, json_int_t student, const char *lab, const char *kind,
                       json_t *value, const char *why);

// The latest of that kind that nothing later has undone, or NULL.
const json_t *adjustment_in_force(const LabRecord *record, const char *kind);

// Applies them to an entry (standing.h).
void apply_adjustments(json_t *entry, const LabRecord *record);
