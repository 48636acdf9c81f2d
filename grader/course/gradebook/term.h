// The course file's rules, applied to one student's entries (standing.h).
#pragma once

#include <jansson.h>

// `entries` has every lab. This adds written points, takes off late penalties, and lets the
// instructor's own points and excusals stand above both. Returns the student's total:
//
//   {"percent": null while some lab that counts is undecided, "dropped": [LAB], "missing": count}
json_t *apply_course(const json_t *course, json_int_t student, json_t *entries);
