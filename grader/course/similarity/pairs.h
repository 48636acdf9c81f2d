// Which of a class's hand-ins resemble each other, or the kit's solutions. It changes no grade.
#pragma once

#include "grader/course/gradebook/gradebook.h"

enum { MAX_PAIRS_OF_A_LAB = 10000 };

// For `labs` (from gradebook_labs), the closest first:
//
//   [{"lab", "students": [ID, ID], "names": [...], "score", "texts": [...]}]
//
// A match with a solution has one student, and the solution's path in the kit as "solution". A
// group goes by its first member. Returns NULL with the cause in `error`.
json_t *similar_pairs(Gradebook *book, const json_t *labs, const char *kit, Text *error);
