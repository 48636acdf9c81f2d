// From hand-ins that want a grade, by way of results, to stored grades.
#pragma once

#include "grader/course/gradebook/gradebook.h"

// Asks for a grade for each of the lab's `given` hand-ins (see Delivery) that has none; or, with
// `regrades`, for a fresh one for each of them and for their senders' latest. Where the same source
// already has a result under this fingerprint, that is the grade. The rest wait in this connection.
void want_grades(Gradebook *book, const char *lab, const char *fingerprint, const json_t *given,
                 bool regrades);

// [{"lab", "fingerprint", "source", "verdict"}] for what still waits. The verdict is that of this
// run's last try, if any.
json_t *wanted_results(Gradebook *book);

// The files of a source, by name; or NULL. The caller frees the object.
json_t *source_files(Gradebook *book, const char *source);

// Stores a result, and gives it to the hand-ins that wait for it. Returns whether it is a grade:
// a fault is not, and neither is a pass whose time could not be trusted.
bool record_result(Gradebook *book, const char *fingerprint, const char *source, json_t *result);
